import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { test, type TestContext } from "node:test";
import type { Surroundings } from "../src/python/candidates";
import { RememberedPython } from "../src/python/memory";
import { scratch } from "./scratch";

function machine(context: TestContext) {
  const executable = path.join(scratch(context, { python3: "" }), "python3");
  const stored = new Map<string, unknown>();
  const storage = {
    get: (key: string) => stored.get(key),
    update: (key: string, value: unknown) => Promise.resolve(void stored.set(key, value)),
  };
  const newWindow = () => new RememberedPython(storage);
  async function searches(window: RememberedPython, change: Partial<Surroundings> = {}): Promise<boolean> {
    let hasSearched = false;
    const search = () => {
      hasSearched = true;
      return Promise.resolve({ executable });
    };
    const surroundings = { setting: "", trusted: true, searchPath: "/bin", ...change } as Surroundings;
    assert.deepEqual(await window.or(search, surroundings, () => undefined), { executable });
    return hasSearched;
  }
  return { executable, newWindow, searches };
}

test("a new window does not search, and a restart does", async (context) => {
  const { newWindow, searches } = machine(context);
  const second = newWindow();
  assert.deepEqual([await searches(newWindow()), await searches(second), await searches(second)], [true, false, true]);
});

test("another setting, PATH or trust is searched for", async (context) => {
  const { newWindow, searches } = machine(context);
  for (const change of [{ setting: "python3.12" }, { searchPath: "/opt" }, { trusted: false }]) {
    await searches(newWindow());
    assert.ok(await searches(newWindow(), change));
  }
});

test("a Python that was replaced or removed is not used again", async (context) => {
  const { executable, newWindow, searches } = machine(context);
  await searches(newWindow());
  writeFileSync(executable, "newer");
  assert.ok(await searches(newWindow()));
  rmSync(executable);
  assert.ok(await searches(newWindow()));
});
