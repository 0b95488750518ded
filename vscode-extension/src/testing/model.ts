/** The server's tests and results in the Testing view's terms. */

import type { Failure, Result, RouteTest } from "./protocol";

const STATUS_WIDTH = 9;

export interface ListedTest extends RouteTest {
  /** Holds no line, so that a test keeps its last result as it moves. */
  id: string;
}

/** The tests of each file, by its URI. */
export function byFile(tests: RouteTest[]): Map<string, ListedTest[]> {
  const files = new Map<string, ListedTest[]>();
  const namesakes = new Map<string, number>();
  for (const test of tests) {
    const { uri } = test.location;
    const key = JSON.stringify([uri, test.name]);
    const ordinal = (namesakes.get(key) ?? 0) + 1;
    namesakes.set(key, ordinal);
    const listed = files.get(uri) ?? [];
    // The editor keeps NUL for joining ids, and JSON escapes it.
    listed.push({ ...test, id: JSON.stringify([test.name, ordinal]) });
    files.set(uri, listed);
  }
  return files;
}

/** The view would draw `$(check)` as an icon. */
export function label(text: string): string {
  return text.replaceAll(/\$\([\w-]+(?:~\w+)?\)/g, "\\$&") || "(no name)";
}

export interface Verdict {
  state: "passed" | "failed" | "errored";
  messages: Failure[];
}

/** The view has no state for unknown. As "skipped" it would lose its reason, and let a run look green. */
export function verdict({ status, message, failures, location }: Result): Verdict {
  if (status === "pass") {
    return { state: "passed", messages: [] };
  }
  return {
    state: status === "fail" ? "failed" : "errored",
    messages: failures.length ? failures : [{ message, location }],
  };
}

/** For the run's output, which is a terminal and would obey control characters. */
export function outputOf({ status, name, message }: Result): string {
  const details = message ? message.split("\n") : [];
  return [status.padEnd(STATUS_WIDTH) + name, ...details.map((line) => " ".repeat(STATUS_WIDTH) + line)]
    .map((line) => `${line.replaceAll(/\p{Cc}/gu, "\uFFFD")}\r\n`)
    .join("");
}
