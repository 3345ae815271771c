/** How workflows call activities: where each runs, how long it may take, and when it is tried again. */
import {
  ActivityFailure,
  isCancellation,
  log,
  proxyActivities,
  proxyLocalActivities,
  rootCause,
  TemporalFailure,
  type ActivityOptions,
} from '@temporalio/workflow';
import type { Activities } from '../activities/index.js';

/** The failure types that `guardActivities` gives to what waiting will not mend. */
export const LASTING = ['Refusal', 'Exhausted', 'Fault'];

const BACKOFF = { initialInterval: '500ms', maximumInterval: '10s' } as const;

/**
 * An activity that tells the story under `summary`. It waits out any outage, and fails on what is lasting.
 * Its heartbeat, not its length, says when its worker has died.
 */
export function run(summary: string, options: ActivityOptions = {}): Activities {
  return proxyActivities<Activities>({
    summary,
    startToCloseTimeout: '365d',
    heartbeatTimeout: '4s',
    cancellationType: 'TRY_CANCEL',
    ...options,
    retry: { ...BACKOFF, nonRetryableErrorTypes: LASTING, ...options.retry },
  });
}

/** For the workflows that run for ever, and have nobody to report a failure to. */
export function insist(summary: string): Activities {
  return run(summary, { retry: { nonRetryableErrorTypes: [] } });
}

/** Short calls to the store, which need no place in the story. */
export const store: Activities = proxyLocalActivities<Activities>({
  startToCloseTimeout: '30s',
  localRetryThreshold: '2s',
  // A save that was given up on could land after a later one.
  cancellationType: 'WAIT_CANCELLATION_COMPLETED',
  retry: { ...BACKOFF, nonRetryableErrorTypes: ['Refusal'] },
});

/** What went wrong, for people. Throws again anything but a failure, such as a stop or continue-as-new. */
export function reasonOf(error: unknown): string {
  if (isCancellation(error) || !(error instanceof TemporalFailure)) throw error;
  return rootCause(error) ?? error.message;
}

export function failureType(error: unknown): unknown {
  return error instanceof ActivityFailure && error.cause && 'type' in error.cause ? error.cause.type : undefined;
}

/** For what is good to do and no reason to fail, such as a comment on a Thread that has been locked. */
export async function ifPossible(work: Promise<unknown>): Promise<void> {
  try {
    await work;
  } catch (error) {
    log.warn(reasonOf(error));
  }
}
