import { activityInfo } from '@temporalio/activity';
import { NoAnswer } from '../agent/model/errors.js';
import { RetryableError } from '../domain/errors.js';

/** An outage is reported once it has lasted this long, or the provider says that it will. */
const LONG_MS = 120_000;
/** An activity's age includes the agent's own downtime, so age alone does not prove an outage. */
const MANY_ATTEMPTS = 12;

export interface OutageOptions {
  /** Return a `LongOutage` in place of retrying further, so that the workflow can tell people. */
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
