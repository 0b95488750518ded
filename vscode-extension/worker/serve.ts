/** Runs the server in Pyodide, inside a worker. */

import type { loadPyodide, PyodideAPI } from "pyodide";
import { info } from "pyodide/pyodide-lock.json";
import type { Answer, FromWorker, Question, ToWorker } from "../src/wasm/messages";
import GLUE from "./glue.py";

export type Options = NonNullable<Parameters<typeof loadPyodide>[0]>;
type Post = (message: FromWorker) => void;
type Load = (options: Options) => Promise<PyodideAPI>;
type Receive = (method: string, body: string) => void;
type Start = (send: (body: string) => void, ask: (questions: string) => Promise<Answer[]>, exit: () => void) => Receive;

/** Returns what takes the extension's messages. They may come at once. */
export function serve(load: Load, post: Post): (message: ToWorker) => void {
  const waiting = new Map<number, (answers: Answer[]) => void>();
  let inquiries = 0;
  const ask = (questions: string) =>
    new Promise<Answer[]>((resolve) => {
      waiting.set(++inquiries, resolve);
      post({ type: "questions", id: inquiries, questions: JSON.parse(questions) as Question[] });
    });
  const started = start(load, post, ask);
  const fail = (error: unknown) => {
    giveUp(post, error);
  };
  return (message) => {
    if (message.type === "answers") {
      waiting.get(message.id)?.(message.answers);
      waiting.delete(message.id);
    } else {
      started
        .then((receive) => {
          receive(message.method, message.body);
        })
        .catch(fail);
    }
  };
}

/** The extension then starts another worker. */
export function giveUp(post: Post, error: unknown): void {
  post({ type: "log", line: `The WebAssembly runtime failed. ${String(error)}` });
  post({ type: "exit" });
}

async function start(load: Load, post: Post, ask: Parameters<Start>[1]): Promise<Receive> {
  const log = (line: string) => {
    post({ type: "log", line });
  };
  // With no packages in its lock file, Pyodide has nothing that it could download.
  const pyodide = await load({ stdout: log, stderr: log, lockFileContents: JSON.stringify({ info, packages: {} }) });
  // After a fatal error, such as a stack overflow, Python never runs again. No public hook tells of one.
  (pyodide as unknown as { _api: { on_fatal: (error: unknown) => void } })._api.on_fatal = (error) => {
    giveUp(post, error);
  };
  const send = (body: string) => {
    post({ type: "message", body });
  };
  return (pyodide.runPython(GLUE) as Start)(send, ask, () => {
    post({ type: "exit" });
  });
}
