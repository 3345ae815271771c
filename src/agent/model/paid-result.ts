import { setTimeout as sleep } from 'node:timers/promises';
import { isRetryable, messageOf } from '../../domain/errors.js';
import type { Transaction } from '../../store/store.js';
import type { Services } from '../services.js';

const PAUSE_MS = 1000;

/**
 * Stores a model's answer, retrying through a full disk or a database outage.
 * Left to Temporal, each retry would buy the answer again.
 */
export async function storePaidResult<Result>(
  { store, log }: Pick<Services, 'store' | 'log'>,
  signal: AbortSignal,
  work: (inside: Transaction) => Promise<Result>,
): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await store.transaction(work);
    } catch (error) {
      if (!isRetryable(error)) throw error;
      if (attempt === 1) log.warn({ error: messageOf(error) }, 'A model’s answer is held until it can be stored');
      await sleep(PAUSE_MS, undefined, { signal });
    }
  }
}
