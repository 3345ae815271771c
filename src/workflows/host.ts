import { ActivityFailure, ApplicationFailure, TimeoutFailure } from '@temporalio/workflow';
import type { Activities } from '../activities/index.js';
import { run, store } from './activities.js';
import { TASK_QUEUE } from './messages.js';

/** The host that has a Ticket's directory is gone for good. */
export class HostLost extends ApplicationFailure {}

function wasNotTaken(error: unknown): boolean {
  return (
    error instanceof ActivityFailure &&
    error.cause instanceof TimeoutFailure &&
    error.cause.timeoutType === 'SCHEDULE_TO_START'
  );
}

/** Runs an activity on one host, and waits for that host for as long as it may come back. */
export async function onHost<Result>(
  host: string,
  summary: string,
  call: (activities: Activities) => Promise<Result>,
): Promise<Result> {
  if (host === TASK_QUEUE) return call(run(summary));
  for (;;) {
    try {
      return await call(run(summary, { taskQueue: host, scheduleToStartTimeout: '15s' }));
    } catch (error) {
      if (!wasNotTaken(error)) throw error;
      if (await store.isHostLost(host)) throw new HostLost(`The host of the task queue ${host} is gone.`);
    }
  }
}
