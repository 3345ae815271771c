/** The names, signals and queries that workflows share with their callers. */
import { defineSearchAttributeKey } from '@temporalio/common';
import { defineQuery, defineSignal } from '@temporalio/workflow';
import type { TicketState } from '../domain/ticket/state.js';

/** The host of an install that can have no other. Its Tickets' commands run on the workflows' own task queue. */
export const SOLE_HOST = 'superagent';

/** Where a host takes the activities of the workflow code on `taskQueue`, and of no other. */
export function hostTaskQueue(host: string, taskQueue: string): string {
  return host === SOLE_HOST ? taskQueue : `${taskQueue}@${host}`;
}

export const ROUTER_ID = 'router';
export const SLOTS_ID = 'slots';
export const RETENTION_ID = 'retention';

export function ticketWorkflowId(ticket: number): string {
  return `worker-${ticket}`;
}

export function ticketIdOf(workflowId: string): number | undefined {
  return Number(/^worker-(\d+)$/.exec(workflowId)?.[1]) || undefined;
}

export const SEARCH_ATTRIBUTES = {
  repository: defineSearchAttributeKey('Repository', 'KEYWORD'),
  thread: defineSearchAttributeKey('Thread', 'KEYWORD'),
  stage: defineSearchAttributeKey('Stage', 'KEYWORD'),
  requester: defineSearchAttributeKey('Requester', 'KEYWORD'),
};

// A Ticket's. Anyone with Temporal's CLI can send a signal, so none carries more than a reference.
export const triggersSignal = defineSignal<[ids: string[]]>('triggers');
export const stopSignal = defineSignal('stop');
export const retrySignal = defineSignal('retry');
export const slotSignal = defineSignal('slot');
export const stateQuery = defineQuery<TicketState>('state');

// The router's and the slots'.
export const newsSignal = defineSignal('news');

// The router's.
export const settingsSignal = defineSignal('settings');

// The lessons'.
export const feedbackSignal = defineSignal('feedback');
