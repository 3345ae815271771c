// The run's deadlines count only the time in which the product could work.
import { availableParallelism, loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../src/domain/errors.js';

const POLL_MS = 100;

export class Clock {
  #seconds = 0;
  #readAt = performance.now();
  #isStopped = false;

  /** It runs slower by as much as the cores are oversubscribed. */
  get seconds(): number {
    const now = performance.now();
    const share = Math.min(1, availableParallelism() / loadavg()[0]!);
    if (!this.#isStopped) this.#seconds += ((now - this.#readAt) / 1000) * share;
    this.#readAt = now;
    return this.#seconds;
  }

  async stoppedDuring(fault: () => Promise<unknown>): Promise<void> {
    const before = this.seconds;
    this.#isStopped = true;
    await fault().finally(() => {
      [this.#seconds, this.#readAt, this.#isStopped] = [before, performance.now(), false];
    });
  }

  /** The first truthy value of `probe`, which may throw meanwhile. Fails naming what never happened. */
  async until<Value>(what: string, probe: () => Value | Promise<Value>, seconds: number): Promise<Value> {
    let last = '';
    for (const end = this.seconds + seconds; this.seconds < end; await sleep(POLL_MS)) {
      try {
        const value = await probe();
        if (value) return value;
      } catch (error) {
        last = ` (last error: ${messageOf(error)})`;
      }
    }
    throw new Error(`not within ${seconds} s of undisturbed time: ${what}${last}`);
  }
}
