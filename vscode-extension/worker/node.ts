/** The worker on the desktop. It lies in the runtime's folder. */

import * as path from "node:path";
import { pathToFileURL } from "node:url";
import { parentPort } from "node:worker_threads";
import type * as Pyodide from "pyodide";
import { RUNTIME_FILES } from "../src/wasm/messages";
import { type Options, serve } from "./serve";

async function load(options: Options): Promise<Pyodide.PyodideAPI> {
  const loader = pathToFileURL(path.join(__dirname, RUNTIME_FILES.loader));
  const { loadPyodide } = (await import(loader.href)) as typeof Pyodide;
  return loadPyodide({ ...options, indexURL: __dirname, stdLibURL: path.join(__dirname, RUNTIME_FILES.library) });
}

parentPort?.on(
  "message",
  serve(load, (message) => parentPort?.postMessage(message)),
);
