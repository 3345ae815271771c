import { onHost } from './host.js';

/** Has the host with a Ticket's directory put its work so far in the store, under `key`. */
export async function diff(ticket: number, host: string, key: string): Promise<void> {
  await onHost(host, 'Read the diff', (on) => on.storeDiff(ticket, key));
}
