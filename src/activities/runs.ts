/** Starting and replacing a Ticket's runs. */
import {
  WorkflowNotFoundError,
  type Client,
  type WorkflowExecutionDescription,
  type WorkflowHandle,
} from '@temporalio/client';
import type { Store } from '../store/store.js';
import { stopSignal, ticketWorkflowId, triggersSignal } from '../workflows/messages.js';

export type HistoryEvent = NonNullable<Awaited<ReturnType<WorkflowHandle['fetchHistory']>>['events']>[number];

export interface Runs {
  client: Client;
  store: Store;
  /** The task queue of this build's workflow code. */
  taskQueue: string;
}

/** A workflow task that a killed worker was holding waits this long for the next one. */
export const WORKFLOW_TASK_TIMEOUT = '5s';

/** The identity under which Temporal itself terminates a run, as when its history is too large. */
const SERVER_IDENTITY = 'history-service';

export function ticketStart(id: number, title: string): { workflowId: string; args: [number]; staticSummary: string } {
  return { workflowId: ticketWorkflowId(id), args: [id], staticSummary: `\`${title.replaceAll('`', "'")}\`` };
}

export function unlessNotFound<Result>(call: Promise<Result>): Promise<Result | undefined> {
  return call.catch((error: unknown) => {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  });
}

export function latestRun(client: Client, workflowId: string): Promise<WorkflowExecutionDescription | undefined> {
  return unlessNotFound(client.workflow.getHandle(workflowId).describe());
}

/** A run's last events, newest first. */
export async function lastEvents(
  client: Client,
  { workflowId, runId }: { workflowId: string; runId?: string },
): Promise<HistoryEvent[]> {
  const request = { namespace: client.options.namespace, execution: { workflowId, runId }, maximumPageSize: 200 };
  return (await client.workflowService.getWorkflowExecutionHistoryReverse(request)).history?.events ?? [];
}

/** Whether an operator terminated `run`, which means stop. Pass the latest run: replaced runs are terminated too. */
export async function wasTerminatedByHand(client: Client, run: WorkflowExecutionDescription): Promise<boolean> {
  if (run.status.name !== 'TERMINATED') return false;
  const [last] = await lastEvents(client, run);
  return last?.workflowExecutionTerminatedEventAttributes?.identity !== SERVER_IDENTITY;
}

/** Stores the stop or retry that a run got from Temporal's CLI or UI and had not acted on. Returns which there were. */
async function storeSignals(
  { client, store }: Runs,
  id: number,
  run: WorkflowExecutionDescription,
): Promise<{ stop: boolean; retry: boolean }> {
  const events = await lastEvents(client, run);
  const getSignalName = (event: HistoryEvent) => event.workflowExecutionSignaledEventAttributes?.signalName;
  const stop = events.some(
    (event) => getSignalName(event) === 'stop' || event.workflowExecutionCancelRequestedEventAttributes,
  );
  // If an activity was scheduled after the retry, the run has acted on it.
  const latest = events.find((event) => getSignalName(event) === 'retry' || event.activityTaskScheduledEventAttributes);
  const retry = !!latest && getSignalName(latest) === 'retry';
  if (stop) await store.checkpoints.requestStop(id);
  const input = { id: `retry:${run.runId}:${String(latest?.eventId)}`, kind: 'retry' } as const;
  if (retry) await store.subscriptions.addDeliveries(id, [input]);
  return { stop, retry };
}

/**
 * Starts a Ticket's workflow from its checkpoint, in place of any run that it has. This one path serves an upgrade,
 * `ticket recover` and a lost Temporal database.
 */
export async function restartFromCheckpoint(runs: Runs, id: number): Promise<void> {
  const { client, store, taskQueue } = runs;
  const { title } = await store.tickets.get(id);
  const old = await latestRun(client, ticketWorkflowId(id));
  if (old && (await wasTerminatedByHand(client, old))) await store.checkpoints.requestStop(id);
  if (old) await storeSignals(runs, id, old);
  // From here on the old run cannot save, so it cannot record its subagent's end as a failure.
  await store.checkpoints.supersede(id);
  for (const child of old?.raw.pendingChildren ?? [])
    await unlessNotFound(client.workflow.getHandle(String(child.workflowId)).terminate('Its Ticket starts again.'));
  const handle = await client.workflow.start('ticket', {
    ...ticketStart(id, title),
    taskQueue,
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT,
    workflowIdConflictPolicy: 'TERMINATE_EXISTING',
  });
  // Now that the old run is closed, its history is whole.
  const late = old && (await storeSignals(runs, id, old));
  if (late?.stop) await unlessNotFound(handle.signal(stopSignal));
  if (late?.retry) await unlessNotFound(handle.signal(triggersSignal, []));
}
