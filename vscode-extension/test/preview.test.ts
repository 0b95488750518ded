import assert from "node:assert/strict";
import { test } from "node:test";
import { afterMove } from "../src/preview/moves";
import type { Store, TypedValue } from "../src/preview/protocol";
import { nextFields } from "../webview/preview-slots";

function field(name: string, text = "", store: Store = "given"): TypedValue {
  return { store, name, text };
}

test("unknown names are offered below the fields that are there", () => {
  assert.deepEqual(nextFields([field("total", "1")], [field("region"), field("total")], false), [
    field("total", "1"),
    field("region"),
  ]);
});

test("a name may be both given and stored", () => {
  assert.equal(nextFields([field("user.size", "1")], [field("user.size", "", "stored")], false).length, 2);
});

test("typed text stays once its name is no longer unknown, and an empty field goes", () => {
  assert.deepEqual(nextFields([field("total", "1"), field("region")], [], false), [field("total", "1")]);
});

test("no field goes while the author is in the form", () => {
  assert.deepEqual(nextFields([field("region")], [], true), [field("region")]);
});

test("the preview follows its file, or a folder above it, to a new name", () => {
  const file = "file:///shop/agents/desk.abl";
  assert.equal(afterMove(file, file, "file:///shop/porter.abl"), "file:///shop/porter.abl");
  assert.equal(afterMove(file, "file:///shop/agents", "file:///shop/staff"), "file:///shop/staff/desk.abl");
  assert.equal(afterMove(file, "file:///shop/agent", "file:///shop/staff"), file);
});
