/** Works out where everything goes, in the arrangement that suits the panel. */

import type { Edge, Graph, Vertex } from "../src/graph/protocol";
import { edgeLines, targetLines, vertexLines, type Line } from "./captions";
import { SMALLEST_OPENING, whole } from "./framing";
import { boundsOf, corneredThrough, curveThrough, type Box, type Direction, type Size } from "./geometry";
import { place } from "./layout";
import { sizeOf } from "./lettering";
import { outline } from "./outline";

export const LABEL_PADDING = { x: 6, y: 3 };
export const FLOW_BUTTON = { width: 38, height: 20 };
const VERTEX_PADDING = { x: 10, y: 7 };
const MARKER_PADDING = { x: 10, y: 4 };

/** Layers take too long to work out for more, and would not fit anyway. */
const MOST_LAYERED = { nodes: 30, edges: 80 };

export type Arrangement = Direction | "rows";

export interface PlacedVertex {
  vertex: Vertex;
  lines: Line[];
  box: Box;
}

export interface PlacedEdge {
  edge: Edge;
  lines: Line[];
  label: Box;
  /** SVG paths: its own line, and the one that it shares with its siblings. */
  line: string;
  stem: string;
}

export interface Plan {
  arrangement: Arrangement;
  vertices: PlacedVertex[];
  edges: PlacedEdge[];
  bounds: Box;
}

/** Layers if all of the graph is legible in them at once, and else rows. `before` is kept while it is legible. */
export function planFor(graph: Graph, room: Size, before?: Arrangement): Plan {
  const isSmall = graph.nodes.length <= MOST_LAYERED.nodes && graph.edges.length <= MOST_LAYERED.edges;
  const directions = isSmall && before !== "rows" ? (["TB", "LR"] as const) : [];
  const scale = ({ bounds }: Plan) => whole(bounds, room).scale;
  const legible = directions
    .map((direction) => plan(graph, direction, room))
    .filter((each) => scale(each) >= SMALLEST_OPENING)
    .sort((a, b) => scale(b) - scale(a));
  return legible.find(({ arrangement }) => arrangement === before) ?? legible[0] ?? plan(graph, "rows", room);
}

function plan(graph: Graph, arrangement: Arrangement, room: Size): Plan {
  // Cycles are broken in this order, so supervisors end up at the start of the picture.
  const vertices = graph.nodes
    .toSorted((a, b) => Number(b.kind === "supervisor") - Number(a.kind === "supervisor"))
    .map((vertex) => ({ vertex, lines: vertexLines(vertex) }));
  const names = new Map(graph.nodes.map(({ id, name }) => [id, name]));
  const lastTests = new Map(graph.edges.filter(isTest).map((edge) => [edge.source, edge]));
  const links = graph.edges.map((edge) => {
    const { source, target } = edge;
    const lines = edgeLines(edge);
    const withTarget = [...lines, ...targetLines(names.get(target) ?? "")];
    const [label, labelWithTarget] = [sizeOf(lines, LABEL_PADDING), sizeOf(withTarget, LABEL_PADDING)];
    const keepsItsTurn = isTest(edge) && lastTests.get(source) !== edge;
    return { edge, source, target, lines, withTarget, label, labelWithTarget, keepsItsTurn };
  });
  const sizes = new Map(vertices.map(({ vertex, lines }) => [vertex.id, vertexSize(vertex, lines)]));
  const pinned = new Set(graph.nodes.filter(({ kind }) => kind === "start" || kind === "step").map(({ id }) => id));
  const placement =
    arrangement === "rows"
      ? outline(sizes, links, pinned, room.width / SMALLEST_OPENING)
      : place(sizes, links, arrangement);

  const edges = links.map((link, at) => {
    const { label = { x: 0, y: 0 }, points = [], stem, takesLane } = placement.links[at] ?? {};
    return {
      edge: link.edge,
      lines: takesLane ? link.withTarget : link.lines,
      label: { ...label, ...(takesLane ? link.labelWithTarget : link.label) },
      line: arrangement === "rows" ? corneredThrough(points) : curveThrough(points, arrangement),
      stem: stem ? corneredThrough([stem, ...points.slice(0, 1)]) : "",
    };
  });
  const turns = placement.links.flatMap(({ points }) => points.map((point) => ({ ...point, width: 0, height: 0 })));
  return {
    arrangement,
    vertices: vertices.flatMap(({ vertex, lines }) => {
      const box = placement.boxes.get(vertex.id);
      return box ? { vertex, lines, box } : [];
    }),
    edges,
    bounds: boundsOf([...placement.boxes.values(), ...edges.map(({ label }) => label), ...turns]),
  };
}

/** Of a step's tests the first that holds is taken, so their order has a meaning. */
function isTest({ caption }: Edge): boolean {
  return caption.some((line) => line.startsWith("IF "));
}

function vertexSize({ kind, hasFlow }: Vertex, lines: Line[]): Size {
  const { width, height } = sizeOf(lines, kind === "start" || kind === "end" ? MARKER_PADDING : VERTEX_PADDING);
  return { width: hasFlow ? width + FLOW_BUTTON.width : width, height };
}
