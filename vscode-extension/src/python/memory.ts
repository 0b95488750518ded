/** Spares a window's first start the search for Python. Any suitable one will do, since it needs no packages. */

import { stat } from "node:fs/promises";
import type { Surroundings } from "./candidates";
import type { Search } from "./find";

const KEY = "python";

interface Found {
  executable: string;
  /** Of the program's file, and of what bore on its choice. */
  stamp: string;
}

export interface Storage {
  get(key: string): unknown;
  update(key: string, value: Found | undefined): PromiseLike<void>;
}

export class RememberedPython {
  private isFirstStart = true;

  constructor(private readonly storage: Storage) {}

  /** The last one that was found, or else what `search` finds. A restart always searches, since it may be the cause. */
  async or(search: () => Promise<Search>, surroundings: Surroundings, log: (line: string) => void): Promise<Search> {
    const last = this.isFirstStart ? (this.storage.get(KEY) as Found | undefined) : undefined;
    this.isFirstStart = false;
    if (last && last.stamp === (await stampOf(last.executable, surroundings))) {
      log(`Using Python at ${last.executable}, as before`);
      return { executable: last.executable };
    }
    const found = await search();
    const stamp = "executable" in found && (await stampOf(found.executable, surroundings));
    void this.storage.update(KEY, stamp ? { executable: found.executable, stamp } : undefined);
    return found;
  }
}

async function stampOf(executable: string, { setting, trusted, searchPath }: Surroundings): Promise<string | undefined> {
  const file = await stat(executable).catch(() => undefined);
  return file && JSON.stringify([file.mtimeMs, file.size, setting, trusted, searchPath]);
}
