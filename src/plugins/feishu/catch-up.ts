import { z } from 'zod';
import { RetryableError, PermanentError, unlessPermanent } from '../../domain/errors.js';
import { sourceName } from '../../domain/trigger/thread.js';
import { SignInError } from '../../ports/sign-in.js';
import type { Cursor } from './cursor.js';
import { parseThread, type ChatMessage } from './message.js';
import { sortUnique, readLatest, readMessage } from './read.js';
import type { Receive } from './receive.js';
import type { Services } from './services.js';

/** A reply in a topic shows nowhere in its chat's list, so the topics of this many earlier messages are read too. */
const EARLIER = 50;

const Chat = z.object({ chat_id: z.string() });

type Reader = Pick<Services, 'api' | 'threads' | 'settings' | 'intake' | 'repository'>;

/** The chats that the settings let the agent read, each with whether it is a direct one. */
async function chatsToRead({ api, threads, settings }: Reader, signal: AbortSignal): Promise<Map<string, boolean>> {
  const { config } = await settings();
  const chats = new Map(config.chats.map(({ chatId }) => [chatId, false]));
  if (config.directMessages) for (const chat of await threads.directChats()) chats.set(chat, true);
  if (config.otherChats) {
    for await (const { chat_id } of api.list('im/v1/chats', Chat, { signal })) chats.set(chat_id, false);
  }
  return chats;
}

/** The first messages of the Threads in a chat that live Tickets follow. */
async function listFollowedRoots(services: Reader, chat: string): Promise<string[]> {
  const listed = (await services.settings()).config.chats.find(({ chatId }) => chatId === chat);
  const followed = await services.intake.followed(await services.repository(listed?.repository));
  const threads = followed.filter(({ thread }) => sourceName(thread) === 'feishu');
  return threads.map(({ thread }) => parseThread(thread)).flatMap((place) => (place.chat === chat ? place.root : []));
}

async function readMissed(services: Reader, chat: string, since: number, signal: AbortSignal): Promise<ChatMessage[]> {
  const messages = await readLatest(services.api, 'chat', chat, { since, earlier: EARLIER, signal });
  const topics = new Set(messages.map(({ topic }) => topic));
  for (const root of await listFollowedRoots(services, chat))
    topics.add((await readMessage(services.api, root, signal))?.topic);
  for (const topic of topics) {
    if (!topic) continue;
    const replies = await readLatest(services.api, 'thread', topic, { since, signal }).catch(unlessPermanent);
    messages.push(...(replies ?? []));
  }
  return sortUnique(messages).filter(({ at }) => at >= since);
}

/**
 * Reads what was written since the cursor: in every chat after a gap in the connection, and else only in those that
 * are `behind`. A chat that fails holds up no other, and stays behind.
 */
export async function catchUp(
  services: Reader,
  cursor: Cursor,
  receive: Receive,
  { afterGap, signal }: { afterGap: boolean; signal: AbortSignal },
): Promise<{ behind: Cursor['behind']; failure?: Error }> {
  const behind: Cursor['behind'] = {};
  const reasons = [];
  let isRefused = false;
  if (!afterGap && Object.keys(cursor.behind).length === 0) return { behind };
  for (const [chat, direct] of await chatsToRead(services, signal)) {
    if (!afterGap && !(chat in cursor.behind)) continue;
    const since = cursor.behind[chat] ?? cursor.readTo;
    try {
      for (const message of await readMissed(services, chat, since, signal)) {
        signal.throwIfAborted();
        await receive(message, direct);
      }
    } catch (error) {
      if (error instanceof SignInError || !(error instanceof PermanentError || error instanceof RetryableError))
        throw error;
      signal.throwIfAborted();
      isRefused ||= error instanceof PermanentError;
      behind[chat] = since;
      reasons.push(`The chat ${chat} cannot be read. ${error.message}`);
    }
  }
  const Failure = isRefused ? PermanentError : RetryableError;
  return { behind, failure: reasons.length > 0 ? new Failure(reasons.join(' ')) : undefined };
}
