/** What the extension and the worker that runs the server say to each other. */

export type Kind = "file" | "folder" | "link" | "other";

export interface Question {
  ask: "status" | "entries" | "contents";
  uri: string;
}

export type Answer =
  // For a link, `uri` is the real place of what it leads to, if that is known.
  | { kind: Kind; stamp: string; uri?: string }
  | { entries: [name: string, kind: Kind][] }
  | { data: Uint8Array }
  | { failure: string }
  | { missing: true };

export type ToWorker =
  // `method` is empty for a response.
  { type: "message"; method: string; body: string } | { type: "answers"; id: number; answers: Answer[] };

export type FromWorker =
  | { type: "message"; body: string }
  | { type: "questions"; id: number; questions: Question[] }
  | { type: "log"; line: string }
  | { type: "exit" };

/** A worker as the extension sees it. One that fails says `exit`. */
export interface Thread {
  post(message: ToWorker): void;
  terminate(): void;
}

export type StartThread = (receive: (message: FromWorker) => void) => Thread;

/** The files in `dist/wasm` that make up the runtime. A web worker is sent them as its first message. */
export const RUNTIME_FILES = {
  loader: "pyodide.mjs",
  glue: "pyodide.asm.mjs",
  interpreter: "pyodide.asm.wasm",
  library: "python.zip",
} as const;

export type RuntimeBytes = Record<keyof typeof RUNTIME_FILES, Uint8Array<ArrayBuffer>>;
