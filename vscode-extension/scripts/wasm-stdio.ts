/** Serves the WebAssembly runtime on standard input and output, for the benchmark. Node stands in for the editor. */

import { readdir, readFile, stat } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { type Message, StreamMessageReader, StreamMessageWriter } from "vscode-jsonrpc/node";
import { Bridge } from "../src/wasm/bridge";
import type { Answer, Kind, Question } from "../src/wasm/messages";
import { Mounts } from "../src/wasm/mounts";
import { nodeThread } from "../src/wasm/node-thread";

function kindOf(entry: { isDirectory(): boolean }): Kind {
  return entry.isDirectory() ? "folder" : "file";
}

async function answer({ ask, uri }: Question): Promise<Answer> {
  const path = fileURLToPath(uri);
  switch (ask) {
    case "contents":
      return { data: new Uint8Array(await readFile(path)) };
    case "entries":
      return { entries: (await readdir(path, { withFileTypes: true })).map((entry) => [entry.name, kindOf(entry)]) };
    case "status":
      return stat(path).then((found) => ({ kind: kindOf(found), stamp: String(found.mtimeMs) }));
  }
}

const writer = new StreamMessageWriter(process.stdout);
const bridge = new Bridge(nodeThread(process.argv[2] ?? ""), {
  mounts: new Mounts([]),
  answer: (question) => answer(question).catch(() => ({ missing: true })),
  receive: (message) => void writer.write(message as Message),
  log: console.error,
  onExit: () => process.exit(),
});
new StreamMessageReader(process.stdin).listen((message) => {
  bridge.send(message);
});
process.stdin.on("end", () => process.exit());
