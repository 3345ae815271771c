import type { Message } from '../domain/trigger/trigger.js';
import type { Services } from './services.js';

/** Sends a Ticket's messages to a fresh Eval. Each copy has a fixed id of its own, so a repeat adds nothing. */
export async function handBackMessages(
  services: Pick<Services, 'addTriggers'>,
  ticket: number,
  messages: Message[],
): Promise<void> {
  await services.addTriggers(
    messages.map((message) => ({ ...message, id: `${message.id}:back`, handedBackBy: ticket })),
  );
}
