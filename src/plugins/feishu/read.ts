import { z } from 'zod';
import { unlessPermanent } from '../../domain/errors.js';
import type { Api } from './api.js';
import { ListedMessage, type ChatMessage } from './message.js';

const One = z.object({ data: z.object({ items: z.array(ListedMessage.optional().catch(undefined)) }) });

export function messagePath(id: string): string {
  return `im/v1/messages/${encodeURIComponent(id)}`;
}

/** A message, unless it is gone or hidden from the agent. */
export function readMessage(api: Api, id: string, signal?: AbortSignal): Promise<ChatMessage | undefined> {
  return api.call(messagePath(id), One, { signal }).then(({ data }) => data.items[0], unlessPermanent);
}

type Container = 'chat' | 'thread';

interface ReadLimits {
  since: number;
  /** How many messages to read at most, and how many from before `since`. */
  limit?: number;
  earlier?: number;
  signal?: AbortSignal;
}

/** The latest messages of a chat or a topic (`thread`). A chat's list has a topic's first message but not its replies. */
export async function readLatest(api: Api, type: Container, id: string, limits: ReadLimits): Promise<ChatMessage[]> {
  let { since, limit = Infinity, earlier = 0, signal } = limits;
  // A topic's list takes no start time, so both kinds are read backwards.
  const params = { container_id_type: type, container_id: id, sort_type: 'ByCreateTimeDesc' };
  const messages = [];
  for await (const message of api.list('im/v1/messages', ListedMessage, { params, signal })) {
    if (message.at < since && earlier-- <= 0) break;
    if (messages.push(message) >= limit) break;
  }
  return messages.reverse();
}

/** Each message once, oldest first. */
export function sortUnique(messages: ChatMessage[]): ChatMessage[] {
  return [...new Map(messages.map((message) => [message.id, message])).values()].sort((a, b) => a.at - b.at);
}

/** The latest messages of a chat, with those of one of its topics. */
export async function readAround(
  api: Api,
  chat: string,
  topic: string | undefined,
  limits: ReadLimits,
): Promise<ChatMessage[]> {
  const inTopic = topic ? await readLatest(api, 'thread', topic, limits) : [];
  return sortUnique([...(await readLatest(api, 'chat', chat, limits)), ...inTopic]);
}
