import { Refusal } from '../../domain/failure.js';
import { imageTypeOf } from '../../domain/image.js';
import { oneLine } from '../../domain/text.js';
import type { Trigger } from '../../domain/trigger.js';
import type { Picture, ThreadHistory } from '../source.js';
import { chatUrl } from './app.js';
import { contentOf } from './content.js';
import { unlessRefused } from './failure.js';
import { placeOfThread, triggerId } from './message.js';
import type { Parts } from './parts.js';
import { inOrder, messagePath, readAround, readMessage } from './read.js';

/** How far back a busy chat is searched for the messages of one Thread, and how many of them are given. */
const SEARCHED = 300;
const LATEST = 30;
const MOST_PICTURES = 8;

export async function history(
  { api, people, threads }: Parts,
  thread: string,
  latest = LATEST,
): Promise<ThreadHistory> {
  const { chat, root } = placeOfThread(thread);
  const agent = await people.agent();
  const opening = await readMessage(api, root);
  const reach = { since: opening?.at ?? 0, limit: Math.max(SEARCHED, latest) };
  const around = (await readAround(api, chat, opening?.topic, reach).catch(unlessRefused)) ?? [];

  const said = [];
  for (const message of inOrder(opening ? [opening, ...around] : around)) {
    const text = contentOf(message, agent)?.text;
    if (text && (await threads.of(message)) === thread) said.push({ message, text });
  }
  const omitted = said.splice(1, said.length - 1 - latest).length;
  const messages = said.map(async ({ message, text }) => {
    const own = agent.includes(message.sender.id);
    const sender = own ? { id: agent[0], login: 'agent', bot: true } : await people.sender(message);
    return { id: triggerId(message.id), sender, text, at: new Date(message.at).toISOString(), own, postId: message.id };
  });
  const title = oneLine(said[0]?.text ?? 'A Feishu chat', 80);
  return { title, url: chatUrl(api.app, chat), messages: await Promise.all(messages), omitted };
}

async function picture({ api }: Parts, messageId: string, key: string): Promise<Picture> {
  try {
    const path = `${messagePath(messageId)}/resources/${encodeURIComponent(key)}`;
    const data = await api.download(path, { params: { type: 'image' } });
    const mediaType = imageTypeOf(data);
    return mediaType ? { mediaType, data } : { leftOut: 'A picture was left out. It is no PNG, JPEG, GIF or WebP.' };
  } catch (error) {
    if (error instanceof Refusal) return { leftOut: `A picture was left out. ${error.message}` };
    throw error;
  }
}

export async function images(parts: Parts, { thread, ref }: Trigger): Promise<Picture[]> {
  const found = [];
  for (const id of new Set([ref?.message, placeOfThread(thread).root])) {
    const message = id && (await readMessage(parts.api, id));
    if (message) found.push(...(contentOf(message, [])?.images ?? []).map((key) => ({ id, key })));
  }
  const pictures = await Promise.all(found.slice(0, MOST_PICTURES).map(({ id, key }) => picture(parts, id, key)));
  if (found.length > MOST_PICTURES) pictures.push({ leftOut: `Only the first ${MOST_PICTURES} pictures are fetched.` });
  return pictures;
}
