import type { Message } from '../domain/trigger.js';
import type { Parts } from './parts.js';

/** Sends messages to a fresh Eval. Each goes as a copy with an id of its own, so that it goes once. */
export async function handBackMessages(parts: Parts, ticket: number, messages: Message[]): Promise<void> {
  await parts.addTriggers(messages.map((message) => ({ ...message, id: `${message.id}:back`, handedBackBy: ticket })));
}
