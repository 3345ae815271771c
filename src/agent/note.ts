import type { TicketRecord } from '../domain/ticket/record.js';
import type { Trigger } from '../domain/trigger/trigger.js';

/** A note for one Ticket, as a Trigger on that Ticket's Thread, which the router then delivers. */
export function createNote(
  { id: ticket, thread, repository }: TicketRecord,
  id: string,
  from: string,
  text: string,
): Trigger {
  const place = { thread, repository, scope: 'notes', observed: false, url: '' };
  const sender = { id: from, login: from, bot: true };
  return { kind: 'note', id, ticket, ...place, sender, text, at: new Date().toISOString() };
}
