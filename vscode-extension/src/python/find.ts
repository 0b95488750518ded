/** Picks the interpreter for the server, or says what the user can do about having none. */

import { candidates, type Surroundings } from "./candidates";
import { OLDEST_VERSION, probe } from "./probe";

export type Search = { executable: string } | { remedy: string };

export async function findPython(surroundings: Surroundings, log: (line: string) => void): Promise<Search> {
  let problem: string | undefined;
  for await (const candidate of candidates(surroundings)) {
    const verdict = await probe(candidate);
    if ("executable" in verdict) {
      log(`Using Python ${verdict.version} at ${verdict.executable}`);
      return { executable: verdict.executable };
    }
    log(`Skipping ${candidate.program}: it ${verdict.problem}`);
    problem ??= verdict.problem;
  }
  return { remedy: remedy(surroundings, problem) };
}

function remedy({ setting, trusted }: Surroundings, problem = "was not found"): string {
  const need = `ABL needs Python ${OLDEST_VERSION} or newer`;
  const advice = setting
    ? `${need}, but "${setting}" ${problem}. Change or clear the abl.python setting.`
    : `${need} and found none. Install it, or name it in the abl.python setting.`;
  return trusted ? advice : `${advice} A Python inside the workspace is used only once you trust the workspace.`;
}
