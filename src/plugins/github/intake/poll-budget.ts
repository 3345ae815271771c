const MINUTE = 60_000;
/** A Thread is looked at in every poll for this long after anything happened, or while its checks run. */
const LIVELY_MS = 2 * MINUTE;
const RUNNING_CHECKS_MS = 60 * MINUTE;
const MOST_LIVELY_PER_POLL = 25;
/** After that, the pause between looks is this share of the time for which it has been quiet. */
const PAUSE_SHARE = 0.1;
const LONGEST_PAUSE_MS = 30 * MINUTE;
/** A look takes four requests. */
const QUIET_LOOKS_PER_MINUTE = 25;

export interface Paced {
  activeAt: number;
  lookedAt: number;
  checksRunning: boolean;
}

/** Chooses the followed Threads to look at. Its quiet ones live on an allowance. */
export class Pace {
  #allowance = QUIET_LOOKS_PER_MINUTE;
  #refilledAt: number | undefined;

  /** `share` is this repository's part of the allowance that all have together. */
  due<T extends Paced>(threads: T[], now: number, share = 1): T[] {
    const earned = ((now - (this.#refilledAt ?? now)) / MINUTE) * QUIET_LOOKS_PER_MINUTE * share;
    this.#allowance = Math.min(Math.ceil(QUIET_LOOKS_PER_MINUTE * share), this.#allowance + earned);
    this.#refilledAt = now;

    const isLively = (thread: T) => now - thread.activeAt < (thread.checksRunning ? RUNNING_CHECKS_MS : LIVELY_MS);
    const overdue = (thread: T) =>
      (now - thread.lookedAt) / Math.min((now - thread.activeAt) * PAUSE_SHARE, LONGEST_PAUSE_MS);
    const lively = threads.filter(isLively).sort((a, b) => a.lookedAt - b.lookedAt || b.activeAt - a.activeAt);
    const quiet = threads
      .filter((thread) => !isLively(thread) && overdue(thread) >= 1)
      .sort((a, b) => overdue(b) - overdue(a) || b.activeAt - a.activeAt)
      .slice(0, Math.floor(this.#allowance));
    this.#allowance -= quiet.length;
    return [...lively.slice(0, MOST_LIVELY_PER_POLL), ...quiet];
  }
}
