/** The graph's page: shows what the extension sends, under a header that says what it is. */

import type { Action, AgentsContent, Content, FlowContent } from "../src/graph/protocol";
import { around } from "./neighbours";
import { Offers } from "./offers";
import { byId, Extension } from "./page";
import { Stage } from "./stage";

interface Heading {
  title?: string;
  summary?: string;
  warnings?: string[];
  notice?: string;
}

const extension = new Extension<Content, Action>();
const stage = new Stage();
const back = byId("back", HTMLButtonElement);
const chooser = byId("focus", HTMLSelectElement);
/** The agent that the way back from a flow is focused on. */
let lastFocus: string | undefined;

function showAgents({ graph: whole, focus, file }: AgentsContent): void {
  const focused = whole.nodes.find(({ name }) => name === focus);
  const graph = focused ? around(whole, focused) : whole;
  const agents = `${focused ? `${graph.nodes.length} of ` : ""}${count(whole.nodes.length, "agent")}`;
  lastFocus = focused?.name;
  offerAgents([...new Set(whole.nodes.map(({ name }) => name))].sort(), lastFocus);
  head({ title: whole.project, summary: `${agents}, ${count(graph.edges.length, "route")}`, warnings: whole.warnings });
  stage.show({
    subject: JSON.stringify([whole.project, lastFocus]),
    graph,
    offers: new Offers(extension),
    current: focused ?? graph.nodes.find(({ location }) => location && location.uri === file),
  });
}

function showFlow({ agent, graph }: FlowContent): void {
  if ("problem" in graph) {
    head({ title: agent, notice: graph.problem });
    stage.clear();
    return;
  }
  const steps = graph.nodes.filter(({ kind }) => kind === "step");
  head({ title: agent, summary: count(steps.length, "step"), warnings: graph.warnings });
  stage.show({ subject: JSON.stringify([graph.project, agent, "flow"]), graph, offers: new Offers(extension, agent) });
}

function head({ title = "", summary = "", warnings = [], notice = "" }: Heading): void {
  for (const [id, text] of Object.entries({ title, summary, warnings: warnings.join(" "), notice })) {
    const element = byId(id, HTMLElement);
    // A screen reader would say a live region again.
    if (element.textContent !== text) {
      element.textContent = text;
    }
  }
}

function offerAgents(names: string[], chosen = ""): void {
  const options = [new Option("All agents", ""), ...names.map((name) => new Option(name, name))];
  if (options.length !== chooser.length || options.some(({ value }, at) => value !== chooser.options[at]?.value)) {
    chooser.replaceChildren(...options);
  }
  chooser.value = chosen;
}

function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** One step out: from a card, from a flow, or from a focus. */
function goBack(): void {
  if (stage.card.isShown) {
    stage.card.hide();
  } else {
    extension.act({ type: "agents", focus: back.hidden ? undefined : lastFocus });
  }
}

byId("zoom-in", HTMLElement).addEventListener("click", stage.viewport.zoom.bind(stage.viewport, 1));
byId("zoom-out", HTMLElement).addEventListener("click", stage.viewport.zoom.bind(stage.viewport, -1));
byId("fit", HTMLElement).addEventListener("click", stage.viewport.fit.bind(stage.viewport));
back.addEventListener("click", () => {
  extension.act({ type: "agents", focus: lastFocus });
});
chooser.addEventListener("change", () => {
  extension.act({ type: "agents", focus: chooser.value || undefined });
});
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") {
    goBack();
  }
});
extension.listen((content) => {
  back.hidden = content.type !== "flow";
  // In a flow a plain line is any way on.
  byId("handoff-key", HTMLElement).hidden = !back.hidden;
  chooser.hidden = content.type !== "agents";
  if (content.type === "agents") {
    showAgents(content);
  } else if (content.type === "flow") {
    showFlow(content);
  } else {
    head({ notice: content.text });
    stage.clear();
  }
});
