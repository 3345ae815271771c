import { threadLabel } from '../trigger/thread.js';
import type { PendingPost, TicketState } from './state.js';

/** The effect key of a Ticket's nth post. */
export function ticketPostKey(ticket: number, number: number): string {
  return `post:${ticket}:${number}`;
}

function findAnswered({ replyTo }: TicketState): PendingPost['to'] {
  return replyTo && { id: replyTo.review ?? replyTo.id, thread: replyTo.thread };
}

/** Adds a post to the outbox. By default it answers the latest person's message that the Executor has read. */
export function withPost(
  state: TicketState,
  { say, to = findAnswered(state), links = [], interim }: Pick<PendingPost, 'say'> & Partial<Omit<PendingPost, 'key'>>,
): TicketState {
  const posts = state.posts + 1;
  const post = { key: ticketPostKey(state.id, posts), to, say, links, interim };
  return { ...state, posts, outbox: [...state.outbox, post] };
}

/** What people call the Thread that a post goes to. */
export function describePostThread({ to }: PendingPost, ticket: { thread: string }): string {
  return typeof to === 'number' ? `#${to}` : threadLabel(to?.thread ?? ticket.thread);
}
