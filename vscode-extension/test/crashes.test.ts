import assert from "node:assert/strict";
import { test } from "node:test";
import { CrashHistory } from "../src/server/crashes";

function restartsAfterCrashesAt(...minutes: number[]): boolean[] {
  const history = new CrashHistory();
  return minutes.map((minute) => history.recordAndAllowRestart(minute * 60_000));
}

test("stops restarting at the third crash in a row", () => {
  assert.deepEqual(restartsAfterCrashesAt(0, 0, 1), [true, true, false]);
});

test("forgives crashes that lie far apart", () => {
  assert.deepEqual(restartsAfterCrashesAt(0, 10, 20, 30), [true, true, true, true]);
});
