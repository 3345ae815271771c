import type { Message } from '../domain/trigger/trigger.js';
import type { Services } from './services.js';

/** Sends messages to a fresh Eval. Each goes as a copy with an id of its own, so that it goes once. */
export async function handBackMessages(
  services: Pick<Services, 'addTriggers'>,
  ticket: number,
  messages: Message[],
): Promise<void> {
  await services.addTriggers(
    messages.map((message) => ({ ...message, id: `${message.id}:back`, handedBackBy: ticket })),
  );
}
