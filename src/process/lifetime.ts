import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Log } from '../ports/log.js';

/** Collects a process's clean-ups and background loops. `end` runs the clean-ups in reverse, also after a failed start. */
export class Lifetime {
  readonly #ending = new AbortController();
  readonly #closers: (() => unknown)[] = [];
  #fail!: (error: unknown) => void;

  readonly signal: AbortSignal = this.#ending.signal;
  /** Rejects on a fatal error. */
  readonly failure = new Promise<never>((_, reject) => (this.#fail = reject));

  constructor(private readonly log: Log) {
    this.failure.catch(() => {});
    // Each loop of `every` adds a listener.
    setMaxListeners(0, this.signal);
  }

  defer(close: () => unknown): void {
    this.#closers.push(close);
  }

  fail(error: unknown): void {
    if (!this.signal.aborted) this.#fail(error);
  }

  /** Repeats `work` with a pause of `ms` until the end. A failure is logged as “Could not <what>”, and the loop goes on. */
  every(ms: number, what: string, work: () => Promise<unknown>): void {
    const rounds = async () => {
      while (await sleep(ms, true, { signal: this.signal }).catch(() => false))
        await work().catch((error: unknown) => this.signal.aborted || this.log.warn({ error }, `Could not ${what}`));
    };
    void rounds();
  }

  async end(): Promise<void> {
    this.#ending.abort();
    for (let close; (close = this.#closers.pop());) {
      try {
        await close();
      } catch (error) {
        this.log.debug({ error }, 'A part did not end cleanly');
      }
    }
  }
}
