/** Adds Pyodide to `dist/wasm`, with the server of `bundled/libs` as bytecode. */

import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { loadPyodide, version } from "pyodide";
import { RUNTIME_FILES } from "../src/wasm/messages";
import { EXTENSION, LIBS, RUNTIME } from "./folders";

const PYODIDE = path.join(EXTENSION, "node_modules", "pyodide");
const CACHE = path.join(EXTENSION, "node_modules", ".cache", `bytecode-${version}`);

export async function bundleRuntime(): Promise<void> {
  const { library, ...unchanged } = RUNTIME_FILES;
  for (const name of Object.values(unchanged)) {
    copyFileSync(path.join(PYODIDE, name), path.join(RUNTIME, name));
  }
  mkdirSync(CACHE, { recursive: true });
  const pyodide = await loadPyodide({ indexURL: PYODIDE });
  pyodide.mountNodeFS("/libs", LIBS);
  pyodide.mountNodeFS("/cache", CACHE);
  pyodide.mountNodeFS("/worker", path.join(EXTENSION, "worker"));
  pyodide.runPython(readFileSync(path.join(__dirname, "precompile.py"), "utf8"));
  writeFileSync(path.join(RUNTIME, library), pyodide.FS.readFile("/tmp/python.zip"));
}
