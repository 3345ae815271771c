/** The workflows that run for ever, and the Schedule. None of them remembers anything. */
import { ScheduleAlreadyRunning, ScheduleNotFoundError } from '@temporalio/client';
import { ROUTER, SLOTS } from '../../activities/control.js';
import { latestRun, WORKFLOW_TASK_TIMEOUT, type Runs } from '../../activities/runs.js';
import { RETENTION_ID } from '../../workflows/messages.js';

function standing(sources: string[]) {
  const listener = (name: string) => ({
    type: 'source',
    workflowId: `source-${name}`,
    args: [name],
    staticSummary: `Listens to ${name}`,
  });
  return [ROUTER, SLOTS, ...sources.map(listener)];
}

/** What an operator has changed or paused in it stays so. */
async function scheduleRetention({ client: { schedule }, taskQueue }: Runs): Promise<void> {
  const handle = schedule.getHandle(RETENTION_ID);
  try {
    if ((await handle.describe()).action.taskQueue !== taskQueue)
      await handle.update((old) => ({ ...old, action: { ...old.action, taskQueue } }));
  } catch (error) {
    if (!(error instanceof ScheduleNotFoundError)) throw error;
    await schedule
      .create({
        scheduleId: RETENTION_ID,
        spec: { intervals: [{ every: '6h' }] },
        action: { type: 'startWorkflow', workflowType: 'retention', taskQueue, workflowRunTimeout: '5h' },
        // A machine that is off at these hours makes up for it when it starts.
        policies: { overlap: 'SKIP', catchupWindow: '6h' },
      })
      .catch((error: unknown) => {
        if (!(error instanceof ScheduleAlreadyRunning)) throw error;
      });
  }
}

/** The ids of those that do not run, or run other code. */
export async function missingStanding({ client, taskQueue }: Runs, sources: string[]): Promise<string[]> {
  const ids = standing(sources).map(({ workflowId }) => workflowId);
  const runs = await Promise.all(ids.map((id) => latestRun(client, id)));
  return ids.filter((_, index) => runs[index]?.status.name !== 'RUNNING' || runs[index].taskQueue !== taskQueue);
}

/** Starts all, or those named, afresh. A fresh run need not replay, nor wait for a dead worker's heartbeat to run out. */
export async function startStanding(runs: Runs, sources: string[], only?: string[]): Promise<void> {
  const start = {
    taskQueue: runs.taskQueue,
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT,
    workflowIdConflictPolicy: 'TERMINATE_EXISTING',
  } as const;
  const chosen = standing(sources).filter(({ workflowId }) => only?.includes(workflowId) ?? true);
  await Promise.all([
    ...chosen.map(({ type, ...options }) => runs.client.workflow.start(type, { ...start, ...options })),
    scheduleRetention(runs),
  ]);
}
