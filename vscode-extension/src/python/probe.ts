/** Asks a program whether it is a Python that can run the server. */

import { execFile } from "node:child_process";
import * as path from "node:path";
import type { Candidate } from "./candidates";
import { ISOLATED } from "./isolation";

const OLDEST_MINOR_VERSION = 11;
export const OLDEST_VERSION = `3.${OLDEST_MINOR_VERSION}`;
const TIMEOUT_MS = 5000;

// JSON keeps the answer in ASCII, whatever the console's code page.
const QUESTION = "import json, sys; print(json.dumps([*sys.version_info[:2], sys.executable]))";

export type Verdict = { executable: string; version: string } | { problem: string };

export function probe({ program, args }: Candidate, timeout = TIMEOUT_MS): Promise<Verdict> {
  // Version managers choose by working directory; ours keeps a workspace out of that choice.
  const options = { cwd: __dirname, timeout, killSignal: "SIGKILL", windowsHide: true } as const;
  return new Promise<Verdict>((resolve) => {
    execFile(program, [...args, ...ISOLATED, "-c", QUESTION], options, (error, output) => {
      if (!error) {
        resolve(judge(output));
      } else if (error.killed) {
        resolve({ problem: "did not answer in time" });
      } else {
        resolve({ problem: error.code === "ENOENT" ? "does not exist" : "did not run as Python 3" });
      }
    });
  }).catch(() => ({ problem: "cannot be started" }));
}

function judge(output: string): Verdict {
  const answer = /^\[\d+, \d+, ".+"\]/m.exec(output);
  const [major, minor, executable] = answer ? parse(answer[0]) : [];
  if (major !== 3 || minor === undefined || !executable || !path.isAbsolute(executable)) {
    return { problem: "did not run as Python 3" };
  }
  const version = `${major}.${minor}`;
  return minor < OLDEST_MINOR_VERSION ? { problem: `is Python ${version}` } : { executable, version };
}

function parse(answer: string): [number?, number?, string?] {
  try {
    return JSON.parse(answer) as [number, number, string];
  } catch {
    return [];
  }
}
