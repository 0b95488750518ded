/** Starts the worker in Node, where it reads the runtime from the extension's folder. */

import * as path from "node:path";
import { Worker } from "node:worker_threads";
import type { StartThread } from "./messages";

export function nodeThread(folder: string): StartThread {
  return (receive) => {
    // The extension host's own flags, such as a debugger's port, are not for the worker.
    const worker = new Worker(path.join(folder, "node.js"), { execArgv: [] });
    worker.on("message", receive);
    worker.on("error", (error) => {
      receive({ type: "log", line: error.stack ?? String(error) });
    });
    worker.on("exit", () => {
      receive({ type: "exit" });
    });
    return {
      post: (message) => {
        worker.postMessage(message);
      },
      terminate: () => void worker.terminate(),
    };
  };
}
