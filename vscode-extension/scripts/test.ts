/** Runs `test/*.test.ts`. Neither Windows's shell nor Node 20 expands that pattern. */

import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import * as path from "node:path";
import { EXTENSION } from "./folders";

const files = readdirSync(path.join(EXTENSION, "test"))
  .filter((name) => name.endsWith(".test.ts"))
  .map((name) => path.join("test", name));
const { status } = spawnSync(process.execPath, ["--import", "tsx", "--test", ...files], {
  cwd: EXTENSION,
  stdio: "inherit",
});
process.exitCode = status ?? 1;
