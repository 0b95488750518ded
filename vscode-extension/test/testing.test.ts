import assert from "node:assert/strict";
import { test } from "node:test";
import { byFile, label, outputOf, verdict } from "../src/testing/model";
import type { Result } from "../src/testing/protocol";

function at(line: number, uri = "file:///desk.abltest") {
  return { uri, range: { start: { line, character: 0 }, end: { line, character: 4 } } };
}

function result(status: Result["status"], rest: Partial<Result> = {}): Result {
  return { name: "pays", location: at(0), status, message: "give total", failures: [], ...rest };
}

function ids(...tests: [name: string, line: number, uri?: string][]): string[][] {
  const files = byFile(tests.map(([name, line, uri]) => ({ name, location: at(line, uri) })));
  return [...files.values()].map((listed) => listed.map(({ id }) => id));
}

test("a test keeps its id as others come above it", () => {
  assert.equal(ids(["new", 0], ["pays", 5])[0]?.[1], ids(["pays", 0])[0]?.[0]);
});

test("tests of one name are told apart, whatever other files hold", () => {
  const [other, desk] = ids(["pays", 0, "file:///other.abltest"], ["pays", 0], ["pays", 5]);
  assert.equal(new Set(desk).size, 2);
  assert.deepEqual(other, desk?.slice(0, 1));
});

test("only a pass is shown as passed", () => {
  const statuses = ["pass", "fail", "unknown", "error"] as const;
  assert.deepEqual(
    statuses.map((status) => verdict(result(status)).state),
    ["passed", "failed", "errored", "errored"],
  );
});

test("an unknown result keeps its reason", () => {
  assert.deepEqual(verdict(result("unknown")).messages, [{ message: "give total", location: at(0) }]);
});

test("each failure is shown at its own line", () => {
  const failures = [3, 4].map((line) => ({ message: `not so at ${line}`, location: at(line) }));
  assert.deepEqual(verdict(result("fail", { failures })).messages, failures);
});

test("a name stays text in the view and in the output", () => {
  assert.equal(label("$(check) costs $(5 + 1)"), "\\$(check) costs $(5 + 1)");
  assert.equal(
    outputOf(result("fail", { name: "pays\u001b[2J", message: "one\ntwo" })),
    "fail     pays\uFFFD[2J\r\n         one\r\n         two\r\n",
  );
});
