const MOST_RESTARTS = 2;
const WINDOW_MS = 3 * 60 * 1000;

/** Tells a stray crash, which is worth a restart, from a crash loop. */
export class CrashHistory {
  private times: number[] = [];

  recordAndAllowRestart(now = Date.now()): boolean {
    this.times = [...this.times.filter((time) => now - time < WINDOW_MS), now];
    return this.times.length <= MOST_RESTARTS;
  }
}
