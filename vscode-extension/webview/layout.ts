/** Places a graph in layers, given the sizes of its boxes. */

import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from "@dagrejs/dagre";
import type { Box, Direction, Point, Size } from "./geometry";

export interface Link {
  source: string;
  target: string;
  label: Size;
}

export interface Placement {
  /** A box grows where its lines need the room. */
  boxes: Map<string, Box>;
  links: PlacedLink[];
}

interface PlacedLink {
  points: Point[];
  label: Point;
  /** In rows: where the trunk begins that leads to its first point, and whether it has its longer label. */
  stem?: Point;
  takesLane?: boolean;
}

/** A link, and where it crosses each column between its agents; a self-edge has only its label's column. */
interface Lane {
  source: Box;
  target: Box;
  stops: Point[];
  label: Box;
}

const LANE_GAP = 8;
const NARROWEST_LANE = 12;
const PORT_GAP = 13;
const LOOP_RADIUS = 6;
const ARROW_LENGTH = 10;

export function place(sizes: Map<string, Size>, links: Link[], direction: Direction): Placement {
  // All below works left to right; top to bottom is its mirror image.
  const turnSize = ({ width, height }: Size) =>
    direction === "LR" ? { width, height } : { width: height, height: width };
  const turnPoint = ({ x, y }: Point) => (direction === "LR" ? { x, y } : { x: y, y: x });
  const { boxes, lanes } = arrange(
    new Map([...sizes].map(([id, size]) => [id, turnSize(size)])),
    links.map((link) => ({ ...link, label: turnSize(link.label) })),
  );
  return {
    boxes: new Map([...boxes].map(([id, box]) => [id, { ...turnPoint(box), ...turnSize(box) }])),
    links: connect([...boxes.values()], lanes).map(({ points, label }) => ({
      points: points.map(turnPoint),
      label: turnPoint(label),
    })),
  };
}

/** dagre tangles parallel edges, so it gets one edge for each pair of agents, as wide as all its lanes. */
function arrange(sizes: Map<string, Size>, links: Link[]): { boxes: Map<string, Box>; lanes: Lane[] } {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: "LR", nodesep: 20, edgesep: 14, ranksep: 64 });

  // dagre keeps nodes in plain objects, where an agent called `constructor` would not be safe.
  const keys = new Map([...sizes.keys()].map((id, index) => [id, `box${index}`]));
  const key = (id: string) => keys.get(id) ?? "";
  const box = (id: string) => graph.node(key(id)) as Box;
  for (const [id, size] of sizes) {
    const leaving = links.filter(({ source }) => source === id).length;
    const arriving = links.filter(({ target }) => target === id).length;
    const room = Math.max(leaving, arriving) * PORT_GAP + LANE_GAP;
    graph.setNode(key(id), { width: size.width, height: Math.max(size.height, room) });
  }

  const shares = links.map((link) => {
    const from = key(link.source);
    const to = link.source === link.target ? `${from}-loop` : key(link.target);
    const backwards = graph.hasEdge(to, from);
    if (!graph.hasNode(to)) {
      graph.setNode(to, { width: 1, height: 1 });
    }
    if (!backwards && !graph.hasEdge(from, to)) {
      graph.setEdge(from, to, { width: 1, height: -LANE_GAP, labelpos: "c" });
    }
    const edge = (backwards ? graph.edge(to, from) : graph.edge(from, to)) as EdgeLabel & Box;
    const height = Math.max(link.label.height, NARROWEST_LANE);
    edge.width = Math.max(edge.width, link.label.width);
    edge.height += LANE_GAP + height;
    return { link, edge, backwards, middle: edge.height - height / 2 };
  });
  layout(graph);

  const lanes = shares.map(({ link, edge, backwards, middle }) => {
    const shift = middle - edge.height / 2;
    const label = { ...link.label, x: edge.x, y: edge.y + shift };
    // Away from the labels dagre leaves room for one line only, so the lanes draw together there.
    const stops = (edge.points ?? [])
      .slice(1, -1)
      .map(({ x, y }) => (x === edge.x ? label : { x, y: y + (shift / edge.height) * PORT_GAP }));
    return { source: box(link.source), target: box(link.target), stops: backwards ? stops.reverse() : stops, label };
  });
  return { boxes: new Map([...sizes.keys()].map((id) => [id, box(id)])), lanes };
}

/** Lines run straight through each column and bend only between columns, so they never cut through a box. */
function connect(boxes: Box[], lanes: Lane[]): PlacedLink[] {
  const columnWidths = new Map<number, number>();
  for (const { x, width } of [...boxes, ...lanes.map(({ label }) => label)]) {
    columnWidths.set(x, Math.max(width, columnWidths.get(x) ?? 1));
  }
  const columnEdge = (x: number, side: number) => x + (side * (columnWidths.get(x) ?? 1)) / 2;
  const ports = new Ports();
  const attach = (box: Box, towards: Point, straight: number) => {
    const side = Math.sign(towards.x - box.x);
    const port = ports.reserve(box, side, towards.y);
    return () => [port(), { x: columnEdge(box.x, side) + side * straight, y: port().y }];
  };

  const plans = lanes.map(({ source, target, stops, label }) => {
    const heading = Math.sign(label.x - source.x);
    const way =
      source === target
        ? turnAround(label, columnEdge(label.x, -1))
        : stops.flatMap(({ x, y }) => [-heading, heading].map((side) => ({ x: columnEdge(x, side), y })));
    const start = attach(source, way[0] ?? label, 1);
    const end = attach(target, way.at(-1) ?? label, ARROW_LENGTH);
    return { start, way, end, label };
  });
  return plans.map(({ start, way, end, label }) => ({ points: [...start(), ...way, ...end().reverse()], label }));
}

function turnAround({ x, y }: Point, entry: number): Point[] {
  const turn = x + 1;
  return [
    { x: entry, y: y - LOOP_RADIUS },
    { x: turn, y: y - LOOP_RADIUS },
    { x: turn, y: y + LOOP_RADIUS },
    { x: entry, y: y + LOOP_RADIUS },
  ];
}

/** Spreads the lines at each side of a box, in the order of where they lead. */
class Ports {
  private readonly sides = new Map<string, { leadsTo: number }[]>();

  /** The port's place is known once all are reserved. */
  reserve(box: Box, side: number, leadsTo: number): () => Point {
    const name = `${box.x},${box.y},${side}`;
    const neighbours = this.sides.get(name) ?? [];
    const port = { leadsTo };
    neighbours.push(port);
    neighbours.sort((a, b) => a.leadsTo - b.leadsTo);
    this.sides.set(name, neighbours);
    return () => {
      const gap = Math.min(PORT_GAP, (box.height - LANE_GAP) / neighbours.length);
      const y = box.y + (neighbours.indexOf(port) - (neighbours.length - 1) / 2) * gap;
      return { x: box.x + (side * box.width) / 2, y };
    };
  }
}
