/**
 * The router, the slots, the status comments' writer, each Source's listener, and the retention Schedule. They keep no
 * state, so a restart loses nothing.
 */
import { ScheduleAlreadyRunning, ScheduleNotFoundError } from '@temporalio/client';
import { ROUTER, SLOTS } from '../../activities/control.js';
import { latestRun, WORKFLOW_TASK_TIMEOUT, type Runs } from '../../activities/runs.js';
import { RETENTION_ID } from '../../workflows/messages.js';

const STATUS_COMMENTS = {
  type: 'statusComments',
  workflowId: 'status-comments',
  staticSummary: 'Writes status comments',
};

function listSingletons(sources: string[]) {
  const listener = (name: string) => ({
    type: 'source',
    workflowId: `source-${name}`,
    args: [name],
    staticSummary: `Listens to ${name}`,
  });
  return [ROUTER, SLOTS, STATUS_COMMENTS, ...sources.map(listener)];
}

/** Of an existing Schedule only the task queue is updated, so an operator's changes stay. */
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

/** The ids of the singletons that are not running, or that run another build's code. */
export async function findMissingSingletons({ client, taskQueue }: Runs, sources: string[]): Promise<string[]> {
  const ids = listSingletons(sources).map(({ workflowId }) => workflowId);
  const runs = await Promise.all(ids.map((id) => latestRun(client, id)));
  return ids.filter((_, index) => runs[index]?.status.name !== 'RUNNING' || runs[index].taskQueue !== taskQueue);
}

/** Starts all singletons afresh, or `only` those. A fresh run need not replay, nor wait for a dead worker's heartbeat to run out. */
export async function startSingletons(runs: Runs, sources: string[], only?: string[]): Promise<void> {
  const start = {
    taskQueue: runs.taskQueue,
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT,
    workflowIdConflictPolicy: 'TERMINATE_EXISTING',
  } as const;
  const chosen = listSingletons(sources).filter(({ workflowId }) => only?.includes(workflowId) ?? true);
  await Promise.all([
    ...chosen.map(({ type, ...options }) => runs.client.workflow.start(type, { ...start, ...options })),
    scheduleRetention(runs),
  ]);
}
