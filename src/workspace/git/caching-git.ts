import { LRUCache } from 'lru-cache';
import type { ChildResult } from '../child.js';
import { Git, type GitOptions } from './git.js';

const READS = new Set([
  'cat-file',
  'check-ref-format',
  'for-each-ref',
  'log',
  'ls-tree',
  'merge-base',
  'rev-list',
  'rev-parse',
]);
const MAX_CHARACTERS = 8_000_000;

/**
 * Git on a repository that only this object changes, so that a read is run once for each state of it. Every Ticket asks
 * a mirror the same twenty questions, and to start a program from a process as large as this takes longer than most.
 */
export class CachingGit extends Git {
  readonly #answers = new LRUCache<string, ChildResult>({
    max: 2000,
    maxSize: MAX_CHARACTERS,
    sizeCalculation: ({ stdout }, key) => stdout.length + key.length,
  });
  /** Counts changes, so that a read which began before one is not kept. */
  #state = 0;

  override async attempt(args: string[], options: GitOptions = {}): Promise<ChildResult> {
    if (!READS.has(String(args[0]))) return super.attempt(args, options).finally(() => this.forget());
    const [key, state] = [JSON.stringify([args, options.input, options.variables]), this.#state];
    const result = this.#answers.get(key) ?? (await super.attempt(args, options));
    // “No such thing” has no message. Any other failure may pass.
    if (state === this.#state && !result.stderr && !result.timedOut) this.#answers.set(key, result);
    return result;
  }

  /** Keeps the answers if nothing was fetched. Git names each ref that it changes, so `args` must not make it quiet. */
  async fetch(args: string[], options: GitOptions): Promise<ChildResult> {
    let result: ChildResult | undefined;
    try {
      return (result = await super.attempt(['fetch', ...args], options));
    } finally {
      if (!result?.ok || result.stderr) this.forget();
    }
  }

  forget(): void {
    this.#state++;
    this.#answers.clear();
  }
}
