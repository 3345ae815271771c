/** The names, signals and queries that workflows share with their callers. */
import { defineSearchAttributeKey } from '@temporalio/common';
import { defineQuery, defineSignal } from '@temporalio/workflow';
import type { Candidate } from '../domain/decision.js';
import type { SlotRequest } from '../domain/slots.js';
import type { TicketState } from '../domain/ticket/state.js';

/** Every workflow runs here. So do a Ticket's commands, unless there can be more than one host. */
export const TASK_QUEUE = 'superagent';

export const ROUTER_ID = 'router';
export const SLOTS_ID = 'slots';
export const RETENTION_ID = 'retention';

export function ticketWorkflowId(ticket: number): string {
  return `worker-${ticket}`;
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
export const slotSignal = defineSignal<[request: string]>('slot');
export const stateQuery = defineQuery<TicketState>('state');

// The router's.
export const newsSignal = defineSignal('news');
export const evaluateSignal = defineSignal<[Candidate]>('evaluate');

// The router's and the slots'.
export const settingsSignal = defineSignal('settings');

// The lessons'.
export const feedbackSignal = defineSignal('feedback');

// The slots'.
export const requestSlotSignal = defineSignal<[SlotRequest]>('request');
export const releaseSlotSignal = defineSignal<[ticket: number]>('release');
