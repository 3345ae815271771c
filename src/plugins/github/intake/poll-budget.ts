const MINUTE = 60_000;
/** A Thread is read in every poll for this long after a change, and for longer while its checks run. */
const ACTIVE_MS = 2 * MINUTE;
const RUNNING_CHECKS_MS = 60 * MINUTE;
const MOST_ACTIVE_PER_POLL = 25;
/** After that, the pause between reads is this share of the time since its last change. */
const PAUSE_SHARE = 0.1;
const LONGEST_PAUSE_MS = 30 * MINUTE;
/** Reading one Thread takes four requests. */
const QUIET_POLLS_PER_MINUTE = 25;

/** What decides when a pull request or a commit is polled next. */
export interface Activity {
  activeAt: number;
  polledAt: number;
  checksRunning: boolean;
  /** A repository-wide list showed a change that has not been read yet. It is then polled whatever the budget. */
  changed: boolean;
}

export const NO_ACTIVITY: Activity = { activeAt: 0, polledAt: 0, checksRunning: false, changed: false };

/** Chooses which Threads to read in a poll. Quiet ones share a token bucket, which protects the rate limit. */
export class PollBudget {
  #allowance = QUIET_POLLS_PER_MINUTE;
  #refilledAt: number | undefined;

  /** `share` is this repository's part of the allowance that all have together. */
  due<T extends Activity>(threads: T[], now: number, share = 1): T[] {
    const earned = ((now - (this.#refilledAt ?? now)) / MINUTE) * QUIET_POLLS_PER_MINUTE * share;
    this.#allowance = Math.min(Math.ceil(QUIET_POLLS_PER_MINUTE * share), this.#allowance + earned);
    this.#refilledAt = now;

    const isActive = (thread: T) => now - thread.activeAt < (thread.checksRunning ? RUNNING_CHECKS_MS : ACTIVE_MS);
    const overdue = (thread: T) =>
      (now - thread.polledAt) / Math.min((now - thread.activeAt) * PAUSE_SHARE, LONGEST_PAUSE_MS);
    const active = threads.filter(isActive).sort((a, b) => a.polledAt - b.polledAt || b.activeAt - a.activeAt);
    const quiet = threads
      .filter((thread) => !isActive(thread) && overdue(thread) >= 1)
      .sort((a, b) => overdue(b) - overdue(a) || b.activeAt - a.activeAt)
      .slice(0, Math.floor(this.#allowance));
    this.#allowance -= quiet.length;
    return [...active.slice(0, MOST_ACTIVE_PER_POLL), ...quiet];
  }
}
