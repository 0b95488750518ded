/** The server's tests and results in the Testing view's terms. */

import type { Failure, Result, RouteTest } from "./protocol";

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
  const reasons = failures.length ? failures : [{ message, location }];
  const prefix = status === "unknown" ? "Unknown: " : "";
  return {
    state: status === "fail" ? "failed" : "errored",
    messages: reasons.map((reason) => ({ ...reason, message: prefix + reason.message })),
  };
}

/** For the run's output, which is a terminal and would obey control characters. */
export function outputLine({ status, name, message }: Result): string {
  const text = `${status.padEnd(8)}${name}${status === "pass" ? "" : `: ${message}`}`;
  return `${text.replaceAll(/\s*\n\s*/g, " ").replaceAll(/\p{Cc}/gu, "\uFFFD")}\r\n`;
}
