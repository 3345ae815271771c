import type { Candidate, Decision } from '../../domain/eval/decision.js';
import type { TicketRecord } from '../../domain/ticket/record.js';
import { isMessage } from '../../domain/trigger/trigger.js';
import type { Transaction } from '../../store/store.js';

/** Opens a new Eval for an `unavailable` Decision. `automatic`: the model is back, and no person asked for this. */
export async function evaluateAgain(store: Transaction, decision: Decision, automatic?: true): Promise<void> {
  const { id, thread, triggers, strength, purpose } = decision;
  await store.evals.open({ key: `again:${id}`, thread, triggers, strength, purpose, again: true, automatic });
  await store.decisions.markEvaluatedAgain(id);
}

/** The Ticket that has a request already: one that was made for it, or on its Thread after it was written. */
export async function findTicketForRequest(
  store: Pick<Transaction, 'subscriptions' | 'triggers'>,
  { thread, triggers, purpose }: Pick<Candidate, 'thread' | 'triggers' | 'purpose'>,
): Promise<TicketRecord | undefined> {
  const [request] = purpose === 'start' ? await store.triggers.all(triggers) : [];
  if (!request) return undefined;
  // A Ticket reads its Thread so far. What was handed back, though, is by definition other work.
  const hasRead = ({ createdAt, thread: origin }: TicketRecord) =>
    origin === thread &&
    !(isMessage(request) && request.handedBackBy) &&
    Date.parse(createdAt) >= Date.parse(request.at);
  const tickets = (await store.subscriptions.on(thread)).map(({ ticket }) => ticket);
  return tickets.find((ticket) => hasRead(ticket) || ticket.mandate.request.some((id) => triggers.includes(id)));
}
