/** Turns a graph into SVG elements. */

import type { AgentGraph, SourceLocation } from "../src/graph/protocol";
import { agentLines, describeAgent, describeRoute, isWrite, routeLines, type Line } from "./captions";
import { curveThrough, type Direction, type Point, type Size } from "./geometry";
import { place } from "./layout";

const LINE_HEIGHT = 16;
const AGENT_PADDING = { x: 14, y: 10 };
const LABEL_PADDING = { x: 7, y: 3 };

type Open = (location: SourceLocation) => void;

export function draw(scene: SVGGElement, graph: AgentGraph, direction: Direction, open: Open): void {
  scene.replaceChildren();
  // Lines have a layer of their own, so that none crosses over another route's label.
  const lineLayer = add(scene, "g", { "aria-hidden": "true" });
  const names = new Map(graph.nodes.map(({ id, name }) => [id, name]));

  // Cycles are broken in this order, so supervisors end up at the start of the picture.
  const supervisorsFirst = graph.nodes.toSorted(
    (a, b) => Number(b.kind === "supervisor") - Number(a.kind === "supervisor"),
  );
  // Each agent is followed by its routes, which is the order that Tab takes.
  const agents = supervisorsFirst.map((agent) => {
    const group = addControl(scene, `agent ${agent.kind}`, describeAgent(agent), agent.location, open);
    const size = addBox(group, agentLines(agent), AGENT_PADDING);
    const routes = graph.edges
      .filter(({ source, target }) => source === agent.id && names.has(target))
      .map((route) => {
        const look = route.grants.some(isWrite) ? `${route.kind} writes` : route.kind;
        const description = describeRoute(route, agent.name, names.get(route.target) ?? "");
        const control = addControl(scene, `route ${look}`, description, route.location, open);
        const box = add(control, "g");
        return { ...route, look, description, control, box, label: addBox(box, routeLines(route), LABEL_PADDING) };
      });
    return { id: agent.id, group, size, routes };
  });

  const routes = agents.flatMap((agent) => agent.routes);
  const placement = place(new Map(agents.map(({ id, size }) => [id, size])), routes, direction);
  for (const { id, group } of agents) {
    const box = placement.boxes.get(id);
    moveTo(group, box);
    sizeFrame(group, box);
  }
  routes.forEach(({ look, description, control, box, location }, index) => {
    const placed = placement.links[index];
    moveTo(box, placed?.label);
    const d = curveThrough(placed?.points ?? [], direction);
    const wire = addWire(lineLayer, look, description, d);
    wire.addEventListener("click", () => {
      open(location);
    });
    // An unpainted copy gives a route without a label an extent, which focus needs.
    add(control, "path", { class: "extent", d });
    highlightTogether(control, wire);
  });
}

function addControl(
  parent: Element,
  classes: string,
  description: string,
  location: SourceLocation | null,
  open: Open,
): SVGGElement {
  const role = location ? "link" : "img";
  const control = add(parent, "g", { class: classes, role, tabindex: 0, "aria-label": description });
  add(control, "title").textContent = description;
  if (location) {
    control.addEventListener("click", () => {
      open(location);
    });
    control.addEventListener("keydown", (event) => {
      if (event.key === "Enter" || event.key === " ") {
        open(location);
      }
    });
  }
  return control;
}

/** Draws the lines in a box around the origin. */
function addBox(parent: SVGGElement, lines: Line[], padding: Point): Size {
  if (lines.length === 0) {
    return { width: 0, height: 0 };
  }
  add(parent, "rect");
  const widths = lines.map(({ text, style }, index) => {
    const element = add(parent, "text", { class: style, y: (index - (lines.length - 1) / 2) * LINE_HEIGHT });
    element.textContent = text;
    return element.getComputedTextLength();
  });
  const width = Math.ceil(Math.max(...widths)) + 2 * padding.x;
  const height = lines.length * LINE_HEIGHT + 2 * padding.y;
  sizeFrame(parent, { width, height });
  return { width, height };
}

function sizeFrame(parent: SVGGElement, { width, height }: Size = { width: 0, height: 0 }): void {
  for (const frame of parent.querySelectorAll("rect")) {
    setAttributes(frame, { x: -width / 2, y: -height / 2, width, height });
  }
}

function addWire(parent: Element, look: string, description: string, d: string): SVGGElement {
  const wire = add(parent, "g", { class: `wire ${look}` });
  add(wire, "title").textContent = description;
  add(wire, "path", { class: "target", d });
  add(wire, "path", { class: "line", d, "marker-end": `url(#${look.replace(" ", "-")}-arrow)` });
  return wire;
}

function highlightTogether(control: SVGGElement, wire: SVGGElement): void {
  const both = [control, wire];
  const update = () => {
    const active = both.some((element) => element.matches(":hover, :focus-visible"));
    both.forEach((element) => element.classList.toggle("active", active));
  };
  for (const element of both) {
    element.addEventListener("pointerenter", update);
    element.addEventListener("pointerleave", update);
  }
  // Not on the wire: a focus listener would make it a tab stop of its own.
  control.addEventListener("focus", update);
  control.addEventListener("blur", update);
}

function moveTo(element: Element, { x, y }: Point = { x: 0, y: 0 }): void {
  element.setAttribute("transform", `translate(${x},${y})`);
}

type Attributes = Record<string, string | number>;

function add<Tag extends keyof SVGElementTagNameMap>(parent: Element, tag: Tag, attributes: Attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(element, attributes);
  return parent.appendChild(element);
}

function setAttributes(element: Element, attributes: Attributes): void {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
}
