/** The worker on the web. Its first message holds the runtime's files. */

/// <reference lib="webworker" />

import type * as Pyodide from "pyodide";
import { type FromWorker, RUNTIME_FILES, type RuntimeBytes, type ToWorker } from "../src/wasm/messages";
import { giveUp, type Options, serve } from "./serve";

const HOME = "abl-runtime://extension/";

function post(message: FromWorker): void {
  postMessage(message);
}

function importFrom<Module>(bytes: Uint8Array<ArrayBuffer>): Promise<Module> {
  return import(URL.createObjectURL(new Blob([bytes], { type: "text/javascript" }))) as Promise<Module>;
}

async function load(files: RuntimeBytes, options: Options): Promise<Pyodide.PyodideAPI> {
  const headers = { "Content-Type": "application/wasm" };
  const responses = new Map([
    [HOME + RUNTIME_FILES.interpreter, new Response(files.interpreter, { headers })],
    [HOME + RUNTIME_FILES.library, new Response(files.library)],
  ]);
  Object.assign(globalThis, {
    // Pyodide fetches its files. Nothing else can be fetched from here on.
    fetch: (url: URL) => Promise.resolve(responses.get(url.href) ?? Response.error()),
    // Pyodide refuses a worker in which this works, and the extension host starts no module workers.
    importScripts: undefined,
  });
  const { loadPyodide } = await importFrom<typeof Pyodide>(files.loader);
  const glue = await importFrom<{ default: Options["createPyodideModule"] }>(files.glue);
  return loadPyodide({
    ...options,
    indexURL: HOME,
    stdLibURL: HOME + RUNTIME_FILES.library,
    createPyodideModule: glue.default,
  });
}

self.onerror = (error: unknown) => {
  giveUp(post, error);
};
self.onmessage = ({ data: files }: MessageEvent<RuntimeBytes>) => {
  const receive = serve((options) => load(files, options), post);
  self.onmessage = ({ data }: MessageEvent<ToWorker>) => {
    receive(data);
  };
};
