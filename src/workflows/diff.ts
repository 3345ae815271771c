import { store } from './activities.js';
import { onHost } from './host.js';

/** Reads a Ticket's work so far, on whichever host has it. */
export async function diff(ticket: number): Promise<string> {
  const { state } = await store.loadTicket(ticket);
  return state.host ? onHost(state.host, 'Read the diff', (host) => host.readDiff(ticket)) : '';
}
