/** The graph's webview: shows what the extension sends, and reports clicks. */

import type { AgentGraph, FromWebview, SourceLocation, ToWebview } from "../src/graph/protocol";
import { draw } from "./drawing";
import type { Direction } from "./geometry";
import { Viewport } from "./viewport";

declare function acquireVsCodeApi(): { postMessage(message: FromWebview): void };

const extension = acquireVsCodeApi();
const scene = byId("scene", SVGGElement);
const viewport = new Viewport(byId("canvas", SVGSVGElement), scene);
let shown: AgentGraph | undefined;
let direction: Direction = "LR";

function show(graph: AgentGraph): void {
  if (JSON.stringify(graph) === JSON.stringify(shown)) {
    return;
  }
  setText(graph.project, `${count(graph.nodes.length, "agent")}, ${count(graph.edges.length, "route")}`, "");
  if (graph.project === shown?.project) {
    const focused = document.hasFocus() ? document.activeElement?.ariaLabel : undefined;
    draw(scene, graph, direction, open);
    [...scene.querySelectorAll("g")].find((control) => focused && control.ariaLabel === focused)?.focus();
    viewport.fitUnlessChosen();
  } else {
    // Chosen once for a project: turning the picture in the middle of an edit would lose the reader.
    direction = scaleWhenDrawn(graph, "TB") > scaleWhenDrawn(graph, "LR") ? "TB" : "LR";
    draw(scene, graph, direction, open);
    viewport.fit();
  }
  shown = graph;
}

function scaleWhenDrawn(graph: AgentGraph, trial: Direction): number {
  draw(scene, graph, trial, open);
  return viewport.fittingScale();
}

function showNotice(text: string): void {
  scene.replaceChildren();
  setText("", "", text);
  // The project is remembered, so that the view survives a moment without agents.
  shown &&= { ...shown, nodes: [], edges: [] };
}

function setText(project: string, summary: string, notice: string): void {
  for (const [id, text] of Object.entries({ project, summary, notice })) {
    byId(id, HTMLElement).textContent = text;
  }
}

function open(location: SourceLocation): void {
  extension.postMessage({ type: "open", location });
}

function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

function byId<Kind extends Element>(id: string, kind: new () => Kind): Kind {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) {
    throw new Error(`The page has no #${id}.`);
  }
  return element;
}

byId("zoom-in", HTMLElement).addEventListener("click", viewport.zoom.bind(viewport, 1));
byId("zoom-out", HTMLElement).addEventListener("click", viewport.zoom.bind(viewport, -1));
byId("fit", HTMLElement).addEventListener("click", viewport.fit.bind(viewport));
window.addEventListener("message", ({ data }: MessageEvent<ToWebview>) => {
  if (data.type === "graph") {
    show(data.graph);
  } else {
    showNotice(data.text);
  }
});
extension.postMessage({ type: "ready" });
