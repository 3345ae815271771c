import { Context } from '@temporalio/activity';
import pTimeout from 'p-timeout';
import { RetryableError } from '../domain/errors.js';

/** How long work goes on with no attempt waiting for it. A retry comes within seconds, unless its workflow has gone. */
const UNATTENDED_MS = 120_000;

interface Work {
  ticket: number | undefined;
  result: Promise<unknown>;
  abort: AbortController;
  attempts: number;
  unattended?: NodeJS.Timeout;
}

/**
 * Work that is expensive to repeat, such as a model's answer or a setup. Temporal gives up on an attempt that misses
 * its heartbeats, even if the worker is only slow. So the work outlives its attempt, and the next attempt that reaches
 * this process waits for the same work.
 */
export class LongWork {
  readonly #running = new Map<string, Work>();

  /** Runs `work`, or joins the work that runs under `key`. With `ticket`, `abandon(ticket)` aborts it. */
  async run<Result>(key: string, work: (signal: AbortSignal) => Promise<Result>, ticket?: number): Promise<Result> {
    const context = Context.current();
    context.cancellationSignal.throwIfAborted();
    const running = this.#running.get(key) ?? this.#begin(key, work, ticket);
    clearTimeout(running.unattended);
    running.attempts++;
    try {
      return (await Promise.race([running.result, context.cancelled])) as Result;
    } finally {
      const { cancelRequested, workerShutdown } = context.cancellationDetails ?? {};
      const giveUp = () => running.abort.abort(new RetryableError('Nothing waits for this any more.'));
      if (cancelRequested || workerShutdown) giveUp();
      else if (--running.attempts === 0 && this.#running.get(key) === running)
        running.unattended = setTimeout(giveUp, UNATTENDED_MS).unref();
    }
  }

  /** Aborts the work of one Ticket, or all work. */
  abandon(ticket?: number): void {
    for (const [key, work] of this.#running) if (ticket === undefined || work.ticket === ticket) this.abandonOne(key);
  }

  abandonOne(key: string): void {
    this.#running.get(key)?.abort.abort(new RetryableError('The work was called off.'));
  }

  #begin(key: string, work: (signal: AbortSignal) => Promise<unknown>, ticket: number | undefined): Work {
    const limitMs = Context.current().info.startToCloseTimeoutMs;
    const abort = new AbortController();
    const limit = setTimeout(
      () => abort.abort(new Error(`It had not ended after ${limitMs / 60_000} minutes.`)),
      limitMs,
    );
    const forget = () => {
      clearTimeout(limit);
      clearTimeout(running.unattended);
      if (this.#running.get(key) === running) this.#running.delete(key);
    };
    abort.signal.addEventListener('abort', forget);
    const result = pTimeout(work(abort.signal), { milliseconds: Infinity, signal: abort.signal });
    const running: Work = { ticket, result, abort, attempts: 0 };
    this.#running.set(key, running);
    result.then(forget, forget);
    return running;
  }
}
