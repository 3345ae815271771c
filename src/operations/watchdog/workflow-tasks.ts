import { WorkflowNotFoundError, type Client } from '@temporalio/client';
import { optionalTsToMs } from '@temporalio/common';
import { lastEvents } from '../../activities/runs.js';
import type { Vitals } from '../../domain/operations/watchdog.js';
import { ROUTER_ID, SLOTS_ID } from '../../workflows/messages.js';

const PAGE = 25;
const RUNNING = "ExecutionStatus = 'Running' AND TaskQueue STARTS_WITH 'superagent'";

/** Finds pending workflow tasks. There may be a thousand workflows, so each call reads only the next page. */
export class WorkflowTasks {
  #nextPageToken: Uint8Array | undefined;
  #pending: string[] = [];

  async read(client: Client): Promise<Vitals['workflowTasks']> {
    const request = { namespace: client.options.namespace, query: RUNNING, pageSize: PAGE };
    const nextPageToken = this.#nextPageToken;
    // Cleared first, so that a token which the server refuses is not sent again.
    this.#nextPageToken = undefined;
    const page = await client.workflowService.listWorkflowExecutions({ ...request, nextPageToken });
    this.#nextPageToken = page.nextPageToken;
    const listed = page.executions.flatMap(({ execution }) => execution?.workflowId ?? []);
    const workflows = [...new Set([ROUTER_ID, SLOTS_ID, ...this.#pending, ...listed])];
    const tasks = (await Promise.all(workflows.map((workflow) => readPendingTask(client, workflow)))).flat();
    this.#pending = tasks.slice(0, PAGE).map(({ workflow }) => workflow);
    return tasks;
  }
}

async function readPendingTask(client: Client, workflow: string): Promise<Vitals['workflowTasks']> {
  try {
    const { raw } = await client.workflow.getHandle(workflow).describe();
    const task = raw.pendingWorkflowTask;
    const scheduledAt = optionalTsToMs(task?.scheduledTime);
    if (!task || !scheduledAt) return [];
    // A task that fails is scheduled anew each time, so its own age says nothing.
    const since = (task.attempt ?? 1) > 1 ? await findFirstAttemptTime(client, workflow) : undefined;
    return [{ workflow, age: (Date.now() - (since ?? scheduledAt)) / 1000 }];
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return [];
    throw error;
  }
}

/** The time of the task that followed the last one that the workflow completed. */
async function findFirstAttemptTime(client: Client, workflowId: string): Promise<number | undefined> {
  const events = await lastEvents(client, { workflowId });
  const completed = events.findIndex((event) => event.workflowTaskCompletedEventAttributes);
  const since = completed < 0 ? events : events.slice(0, completed);
  return optionalTsToMs(since.findLast((event) => event.workflowTaskScheduledEventAttributes)?.eventTime);
}
