/** Turns a plan into SVG elements. */

import { isWrite, type Line } from "./captions";
import type { Controls } from "./controls";
import type { Box, Size } from "./geometry";
import { FONTS, HANGING_INDENT, LINE_HEIGHT } from "./lettering";
import type { Command, Offers } from "./offers";
import { FLOW_BUTTON, LABEL_PADDING, type PlacedEdge, type PlacedVertex, type Plan } from "./plan";

/** Stands in for the label of an edge that has none, so that the focus shows somewhere. */
const HANDLE = { width: 10, height: 10 };

/** Returns the element of each vertex, by its id. */
export function draw(scene: SVGGElement, plan: Plan, offers: Offers, controls: Controls): Map<string, SVGGElement> {
  scene.replaceChildren();
  // Lines have a layer of their own, so that none crosses over another edge's label.
  const wires = add(scene, "g", { "aria-hidden": "true" });
  const vertices = new Map(plan.vertices.map(({ vertex }) => [vertex.id, vertex]));
  const exits = new Map(plan.vertices.map(({ vertex }): [string, PlacedEdge[]] => [vertex.id, []]));
  plan.edges.forEach((placed) => exits.get(placed.edge.source)?.push(placed));
  const drawn = new Map<string, SVGGElement>();

  // Each vertex is followed by its edges, which is the order that Tab takes.
  for (const placed of plan.vertices) {
    const { vertex, box } = placed;
    const control = addVertex(scene, placed);
    controls.attach(control, offers.ofVertex(vertex));
    drawn.set(vertex.id, control);
    const flow = offers.flow(vertex);
    if (flow) {
      addFlowButton(scene, box, `Show the flow of ${vertex.name}`, flow);
    }
    for (const leaving of exits.get(vertex.id) ?? []) {
      const offer = offers.ofEdge(leaving.edge, vertex, vertices.get(leaving.edge.target) ?? vertex);
      controls.attach(addLabel(scene, leaving), offer, addWire(wires, leaving));
    }
  }
  return drawn;
}

function addVertex(scene: SVGGElement, { vertex: { kind, hasFlow }, lines, box }: PlacedVertex): SVGGElement {
  const isOfFlow = kind === "start" || kind === "step" || kind === "end";
  const group = addBox(scene, isOfFlow ? `vertex ${kind}` : `vertex agent ${kind}`, box);
  addLines(group, lines, () => (hasFlow ? -FLOW_BUTTON.width / 2 : 0));
  return group;
}

/** For the pointer. The keyboard has the vertex's letter. */
function addFlowButton(scene: SVGGElement, vertex: Box, description: string, { run }: Command): void {
  const x = vertex.x + (vertex.width - FLOW_BUTTON.width) / 2 - 5;
  const button = addBox(scene, "flow-button", { ...FLOW_BUTTON, x, y: vertex.y });
  button.role = "button";
  button.ariaLabel = description;
  button.addEventListener("click", run);
  addLines(button, [{ text: "flow", style: "plain" }], () => 0);
}

function addLabel(scene: SVGGElement, placed: PlacedEdge): SVGGElement {
  const { lines, label } = placed;
  const size: Size = lines.length > 0 ? label : HANDLE;
  const group = addBox(scene, `route ${lookOf(placed)}`, { ...label, ...size });
  group.classList.toggle("bare", lines.length === 0);
  addLines(group, lines, ({ continues }) => LABEL_PADDING.x - label.width / 2 + (continues ? HANGING_INDENT : 0));
  return group;
}

function addWire(parent: SVGGElement, placed: PlacedEdge): SVGGElement {
  const [look, d] = [lookOf(placed), placed.line];
  const arrow = `url(#${look.replace(" ", "-")}-arrow)`;
  const wire = add(parent, "g", { class: `wire ${look}` });
  add(wire, "path", { class: "stem", d: placed.stem });
  add(wire, "path", { class: "target", d });
  add(wire, "path", { class: "line", d, "marker-end": arrow, "marker-start": placed.edge.returns ? arrow : "none" });
  return wire;
}

function lookOf({ edge: { kind, grants } }: PlacedEdge): string {
  return grants.some(isWrite) ? `${kind} writes` : kind;
}

function addBox(parent: SVGGElement, classes: string, { x, y, width, height }: Box): SVGGElement {
  const group = add(parent, "g", { class: classes, transform: `translate(${x},${y})` });
  add(group, "rect", { x: -width / 2, y: -height / 2, width, height });
  return group;
}

function addLines(box: SVGGElement, lines: Line[], xOf: (line: Line) => number): void {
  lines.forEach((line, index) => {
    const { size, weight } = FONTS[line.style];
    const y = (index - (lines.length - 1) / 2) * LINE_HEIGHT;
    const text = add(box, "text", { class: line.style, x: xOf(line), y, "font-size": size, "font-weight": weight });
    text.textContent = line.text;
  });
}

type Attributes = Record<string, string | number>;

function add<Tag extends keyof SVGElementTagNameMap>(parent: Element, tag: Tag, attributes: Attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
  return parent.appendChild(element);
}
