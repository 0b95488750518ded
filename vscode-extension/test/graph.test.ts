import assert from "node:assert/strict";
import { test } from "node:test";
import type { Edge, Grant, Graph, Vertex } from "../src/graph/protocol";
import { edgeLines } from "../webview/captions";
import { opening } from "../webview/framing";
import { boundsOf, type Box, type Point } from "../webview/geometry";
import { place, type Placement } from "../webview/layout";
import { around } from "../webview/neighbours";
import { outline } from "../webview/outline";

const BOX = { width: 100, height: 40 };

function touches(point: Point | undefined, box: Box | undefined): boolean {
  assert.ok(point && box);
  return Math.abs(point.x - box.x) <= box.width / 2 && Math.abs(point.y - box.y) <= box.height / 2;
}

function link(source: string, target: string, keepsItsTurn = false) {
  return { source, target, label: BOX, labelWithTarget: BOX, keepsItsTurn };
}

type Links = ReturnType<typeof link>[];

function sizesFor(links: Links) {
  return new Map(links.flatMap(({ source, target }) => [source, target]).map((id) => [id, BOX]));
}

function assertSound(placed: Placement, links: Links): void {
  links.forEach(({ source, target }, index) => {
    const { stem, points = [] } = placed.links[index] ?? {};
    assert.ok(touches(stem ?? points[0], placed.boxes.get(source)));
    assert.ok(touches(points.at(-1), placed.boxes.get(target)));
  });
  const centres = [...placed.boxes.values(), ...placed.links.map(({ label }) => label)];
  const apart = (a: Point, b: Point) => Math.abs(a.x - b.x) >= BOX.width || Math.abs(a.y - b.y) >= BOX.height;
  assert.ok(centres.every((a) => centres.every((b) => a === b || apart(a, b))));
}

const IDS = ["constructor", "__proto__", "Loans"];
const ARRANGEMENTS = {
  LR: (links: Links) => place(sizesFor(links), links, "LR"),
  TB: (links: Links) => place(sizesFor(links), links, "TB"),
  "narrow rows": (links: Links) => outline(sizesFor(links), links, new Set(), 200),
  "wide rows": (links: Links) => outline(sizesFor(links), links, new Set(), 2000),
  "rows of steps": (links: Links) => outline(sizesFor(links), links, new Set(IDS), 500),
};

for (const [name, arrange] of Object.entries(ARRANGEMENTS)) {
  test(`parallel edges, cycles and self-edges join their agents and overlap nothing (${name})`, () => {
    const pairs = IDS.flatMap((source) => IDS.map((target) => link(source, target)));
    const links = [...pairs, ...pairs];
    assertSound(arrange(links), links);
  });
}

for (const [shape, parentOf] of Object.entries({
  star: () => 0,
  tree: (child: number) => Math.floor(child / 3),
  chain: (child: number) => child,
})) {
  test(`in rows, a ${shape} of 60 agents keeps to the panel's width`, () => {
    const links = Array.from({ length: 59 }, (_, at) => link(`${parentOf(at)}`, `${at + 1}`));
    const placed = outline(sizesFor(links), links, new Set(), 500);
    assertSound(placed, links);
    assert.ok(boundsOf([...placed.boxes.values()]).width <= 500);
  });
}

test("in rows, a test that leads to the next step stays above a later test", () => {
  const links = [link("ask", "next", true), link("ask", "other")];
  const [first, second] = outline(sizesFor(links), links, new Set(["ask", "next", "other"]), 500).links;
  assert.ok(first && second && first.label.y < second.label.y);
});

test("a large picture opens legibly on its anchor, with no empty margin", () => {
  const [picture, room] = [{ x: 500, y: 2000, width: 1000, height: 4000 }, { width: 550, height: 770 }];
  const { centre, scale } = opening(picture, room, { x: 10, y: 1500 });
  assert.deepEqual([12 * scale, centre], [11, { x: 300, y: 1500 }]);
});

test("the neighbours of an agent come with its routes, and not with their own", () => {
  const nodes = ["a", "b", "c", "d"].map((id) => ({ id }) as Vertex);
  const edges = [link("a", "b"), link("b", "c"), link("a", "c"), link("c", "d")];
  const near = around({ nodes, edges } as unknown as Graph, { id: "b" } as Vertex);
  assert.deepEqual([near.nodes, near.edges], [nodes.slice(0, 3), edges.slice(0, 2)]);
});

function textOf(...grants: Grant[]): string[] {
  return edgeLines({ grants, caption: [] } as unknown as Edge).map(({ text }) => text.replaceAll("\u00a0", " "));
}

function grant(path: string, access: Grant["access"] = "read", sensitive = false): Grant {
  return { path, access, sensitive };
}

test("only plain read grants are folded away", () => {
  const names = ["a", "b", "c", "d", "e", "f", "g"];
  const lines = textOf(
    ...names.map((name) => grant(name)),
    ...names.map((name) => grant(`s${name}`, "read", true)),
    ...names.map((name) => grant(`w${name}`, "readwrite")),
    grant("pin", "unknown"),
  );
  const [writes, sensitive] = [names.map((name) => `✎ w${name}`), names.map((name) => `s${name} ◆`)];
  assert.deepEqual(lines, [...writes, ...sensitive, "? pin", "a", "b", "and 5 more"]);
});

test("a long path is wrapped, and loses nothing", () => {
  for (const path of ["workflow.customer.billing_address.verification.first_line", "é".repeat(100)]) {
    const lines = textOf(grant(path));
    assert.equal(lines.join(""), path);
    assert.ok(lines.every((line) => line.length <= 32));
  }
});
