/** The interpreters worth trying, best first. */

import { readdir } from "node:fs/promises";
import * as path from "node:path";

export interface Candidate {
  /** Always absolute: Windows would look for a bare name in the working directory first. */
  program: string;
  args: string[];
}

export interface Surroundings {
  setting: string;
  pythonExtensionChoice: () => Promise<string | undefined>;
  searchPath: string;
  workspaceFolders: string[];
  trusted: boolean;
  home: string;
  windows: boolean;
}

/** A setting is the only choice: falling back would hide a mistake in it. */
export async function* candidates(surroundings: Surroundings): AsyncGenerator<Candidate> {
  const { setting, trusted, workspaceFolders } = surroundings;
  for await (const candidate of setting ? configured(surroundings) : discovered(surroundings)) {
    if (trusted || !workspaceFolders.some((folder) => contains(folder, candidate.program))) {
      yield candidate;
    }
  }
}

async function* configured(surroundings: Surroundings): AsyncGenerator<Candidate> {
  const { setting, home, workspaceFolders } = surroundings;
  if (!/[\\/]/.test(setting)) {
    const command = setting.replace(/\.exe$/i, "");
    yield* onSearchPath(surroundings, (commands) => commands.filter((name) => name === command));
    return;
  }
  const folder = workspaceFolders[0] ?? home;
  const expanded = setting.replace(/^~(?=[\\/])/, () => home).replace("${workspaceFolder}", () => folder);
  yield { program: path.resolve(folder, expanded), args: [] };
}

async function* discovered(surroundings: Surroundings): AsyncGenerator<Candidate> {
  // The Python extension takes its choice from workspace settings, wherever the program lies.
  const choice = surroundings.trusted ? await surroundings.pythonExtensionChoice() : undefined;
  if (choice && path.isAbsolute(choice)) {
    yield { program: choice, args: [] };
  }
  yield* onSearchPath(surroundings, (commands) => [
    ...["python3", "python"].filter((name) => commands.includes(name)),
    ...commands.filter((name) => /^python3\.\d+$/.test(name)).sort(newestFirst),
    ...commands.filter((name) => surroundings.windows && name === "py"),
  ]);
}

async function* onSearchPath(
  { searchPath, windows }: Surroundings,
  choose: (commands: string[]) => string[],
): AsyncGenerator<Candidate> {
  const suffix = windows ? ".exe" : "";
  const folders = searchPath.split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  for (const folder of new Set(folders)) {
    const files = await readdir(folder).catch(() => []);
    const commands = files
      .filter((file) => file.toLowerCase().endsWith(suffix))
      .map((file) => file.slice(0, file.length - suffix.length));
    for (const command of choose(commands)) {
      yield { program: path.join(folder, command + suffix), args: command === "py" ? ["-3"] : [] };
    }
  }
}

function newestFirst(a: string, b: string): number {
  return b.localeCompare(a, "en", { numeric: true });
}

function contains(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}
