import { randomUUID } from 'node:crypto';
import type { Client } from '@temporalio/client';
import { WorkflowNotFoundError, type SignalDefinition, type Workflow } from '@temporalio/common';
import type { Control } from '../domain/control.js';
import {
  evaluateSignal,
  feedbackSignal,
  newsSignal,
  retrySignal,
  ROUTER_ID,
  settingsSignal,
  SLOTS_ID,
  stopSignal,
  TASK_QUEUE,
  ticketWorkflowId,
  triggersSignal,
} from '../workflows/messages.js';
import { scheduleRetention } from './retention.js';

/** A workflow task that a killed worker was holding waits this long for the next one. */
const START = { taskQueue: TASK_QUEUE, workflowTaskTimeout: '5s' } as const;

const ROUTER = { type: 'router', workflowId: ROUTER_ID, staticSummary: 'Routes Triggers to Tickets and to Eval' };
const SLOTS = { type: 'slots', workflowId: SLOTS_ID, staticSummary: 'Gives Tickets their turn' };

function ticket(id: number, title?: string) {
  return {
    type: 'ticket',
    workflowId: ticketWorkflowId(id),
    args: [id],
    staticSummary: title && `\`${title.replaceAll('`', "'")}\``,
  };
}

function lessons(id: number) {
  return { type: 'lessons', workflowId: `lessons-${id}`, args: [id], staticSummary: `Learns from Ticket ${id}` };
}

export function createControl({ workflow, schedule }: Client): Control {
  async function signal<Args extends unknown[]>(
    { type, ...options }: { type: string; workflowId: string },
    definition: SignalDefinition<Args>,
    ...signalArgs: Args
  ): Promise<void> {
    await workflow.signalWithStart<Workflow, unknown[]>(type, {
      ...START,
      ...options,
      signal: definition.name,
      signalArgs,
    });
  }

  const control: Control = {
    async start(sources) {
      const listen = (name: string) =>
        workflow.start('source', {
          ...START,
          workflowId: `source-${name}`,
          args: [name],
          staticSummary: `Listens to ${name}`,
          // A listener keeps no state, and a fresh one need not wait for the last one's heartbeat to run out.
          workflowIdConflictPolicy: 'TERMINATE_EXISTING',
        });
      await Promise.all([
        control.news(),
        control.settingsChanged(),
        scheduleRetention(schedule),
        ...sources.map(listen),
      ]);
    },
    news: () => signal(ROUTER, newsSignal),
    async settingsChanged() {
      await Promise.all([signal(ROUTER, settingsSignal), signal(SLOTS, settingsSignal)]);
    },
    evaluate: (candidate) => signal(ROUTER, evaluateSignal, candidate),
    async deliver({ id, title }, triggers) {
      const handle = workflow.getHandle(ticketWorkflowId(id));
      try {
        return await handle.signal(triggersSignal, triggers);
      } catch (error) {
        if (!(error instanceof WorkflowNotFoundError)) throw error;
      }
      const last = await handle.describe().catch((error: unknown) => {
        if (!(error instanceof WorkflowNotFoundError)) throw error;
      });
      // Terminating a Ticket stops it, and a message must not bring it back.
      return last?.status.name === 'TERMINATED'
        ? control.stop(id)
        : signal(ticket(id, title), triggersSignal, triggers);
    },
    stop: (id) => signal(ticket(id), stopSignal),
    retry: (id) => signal(ticket(id), retrySignal),
    distil: (id) => signal(lessons(id), feedbackSignal),
    diff: (id) =>
      workflow.execute('diff', {
        ...START,
        workflowId: `diff-${id}-${randomUUID()}`,
        args: [id],
        workflowExecutionTimeout: '30s',
      }),
  };
  return control;
}
