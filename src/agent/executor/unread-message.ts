import { setTimeout as sleep } from 'node:timers/promises';
import type { TicketRecord } from '../../domain/ticket/record.js';
import type { Input } from '../../domain/ticket/state.js';
import type { Store } from '../../store/store.js';

const PAGE = 200;
/** The message may be stored by another process, and the Ticket's workflow reads none while a step is open. */
const POLL_MS = 500;

const isMessage = ({ kind }: Input) => kind === 'person';

/** Whether a person has written something that the Executor will read only at its next step. */
export async function hasUnreadMessage({ subscriptions }: Store, { id, state }: TicketRecord): Promise<boolean> {
  if (state.inbox.some(isMessage)) return true;
  for (let after = state.applied; ;) {
    const { inputs, last } = await subscriptions.deliveriesAfter(id, after, PAGE);
    if (inputs.some(isMessage)) return true;
    if (inputs.length < PAGE) return false;
    after = last;
  }
}

export async function waitForMessage(store: Store, ticket: TicketRecord, signal: AbortSignal): Promise<void> {
  while (!(await hasUnreadMessage(store, ticket))) await sleep(POLL_MS, undefined, { signal });
}
