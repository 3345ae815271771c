import { activityInfo } from '@temporalio/activity';
import { NoAnswer } from '../agent/model/errors.js';
import { RetryableError } from '../domain/errors.js';

/** People are told of an outage that has lasted this long, or that the provider says will. */
const LONG_MS = 120_000;
/** An activity's age also counts time in which the agent was down, so it must have failed often too. */
const MANY_ATTEMPTS = 12;

export interface OutageOptions {
  /** Give a `LongOutage`, so that the workflow can say so, in place of waiting on. */
  reportOutage: boolean;
}

export interface LongOutage {
  waitMs: number;
}

export async function unlessLongOutage<Result>(
  { reportOutage }: OutageOptions,
  asking: Promise<Result>,
): Promise<Result | LongOutage> {
  try {
    return await asking;
  } catch (error) {
    if (!reportOutage || !(error instanceof RetryableError) || error instanceof NoAnswer) throw error;
    const { attempt, scheduledTimestampMs } = activityInfo();
    const { retryAfterMs: waitMs = 1000 } = error;
    const ageMs = Date.now() - scheduledTimestampMs;
    const hasLasted = ageMs >= LONG_MS && (attempt >= MANY_ATTEMPTS || (attempt > 1 && ageMs >= 5 * LONG_MS));
    if (waitMs >= LONG_MS || hasLasted) return { waitMs };
    throw error;
  }
}
