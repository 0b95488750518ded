import assert from "node:assert/strict";
import { test } from "node:test";
import type { Grant, Route } from "../src/graph/protocol";
import { routeLines } from "../webview/captions";
import type { Box, Point } from "../webview/geometry";
import { place } from "../webview/layout";

const BOX = { width: 100, height: 40 };

function touches(point: Point | undefined, box: Box | undefined): boolean {
  assert.ok(point && box);
  return Math.abs(point.x - box.x) <= box.width / 2 && Math.abs(point.y - box.y) <= box.height / 2;
}

for (const direction of ["LR", "TB"] as const) {
  test(`parallel edges, cycles and self-edges join their agents and overlap nothing (${direction})`, () => {
    const ids = ["constructor", "__proto__", "Loans"];
    const pairs = ids.flatMap((source) => ids.map((target) => ({ source, target, label: BOX })));
    const links = [...pairs, ...pairs];

    const placed = place(new Map(ids.map((id) => [id, BOX])), links, direction);

    links.forEach(({ source, target }, index) => {
      assert.ok(touches(placed.links[index]?.points[0], placed.boxes.get(source)));
      assert.ok(touches(placed.links[index]?.points.at(-1), placed.boxes.get(target)));
    });
    const centres = [...placed.boxes.values(), ...placed.links.map(({ label }) => label)];
    const apart = (a: Point, b: Point) => Math.abs(a.x - b.x) >= BOX.width || Math.abs(a.y - b.y) >= BOX.height;
    assert.ok(centres.every((a) => centres.every((b) => a === b || apart(a, b))));
  });
}

test("a long list of grants is cut short without hiding the write grant", () => {
  const reads = ["a", "b", "c", "d", "e", "f"].map((path): Grant => ({ path, access: "read", sensitive: false }));
  const route = { grants: [...reads, { path: "pin", access: "readwrite", sensitive: true }] } as Route;
  assert.deepEqual(
    routeLines(route).map(({ text }) => text),
    ["✎ pin ◆", "a", "b", "c", "d", "and 2 more"],
  );
});

test("a grant whose access is unknown is not shown as a plain read", () => {
  const route = { grants: [{ path: "pin", access: "unknown", sensitive: false }] } as Route;
  assert.deepEqual(
    routeLines(route).map(({ text }) => text),
    ["? pin"],
  );
});
