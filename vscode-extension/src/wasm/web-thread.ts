/** Starts the worker on the web. It may not load the extension's files by their URLs, so it is sent their bytes. */

/// <reference lib="webworker" />

import * as vscode from "vscode";
import { type FromWorker, RUNTIME_FILES, type StartThread } from "./messages";

export async function webThread(folder: vscode.Uri): Promise<StartThread> {
  const read = async (name: string) =>
    new Uint8Array(await vscode.workspace.fs.readFile(vscode.Uri.joinPath(folder, name)));
  const [script, ...files] = await Promise.all([
    read("web.js"),
    ...Object.entries(RUNTIME_FILES).map(async ([role, name]) => [role, await read(name)] as const),
  ]);
  return (receive) => {
    const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      receive(data);
    };
    // The bytes are handed over, so this starts one thread only.
    worker.postMessage(
      Object.fromEntries(files),
      files.map(([, bytes]) => bytes.buffer),
    );
    return {
      post: (message) => {
        worker.postMessage(message);
      },
      terminate: () => {
        worker.terminate();
      },
    };
  };
}
