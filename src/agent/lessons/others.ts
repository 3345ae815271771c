import { unlessPermanent } from '../../domain/errors.js';
import type { Message, Trigger } from '../../domain/trigger/trigger.js';
import type { Roster } from '../eval/roster.js';
import { sourceFor, type Services } from '../services.js';

/** How many of each Thread's stored Triggers are read. */
const LATEST = 500;

type HistoryServices = Pick<Services, 'sources' | 'store'>;
type Written = Pick<Trigger, 'id' | 'text' | 'at'>;

async function loadThreadTexts(services: HistoryServices, roster: Roster, thread: string): Promise<Written[]> {
  const source = sourceFor(services, thread);
  const { allowed, bots, reviewers } = await roster.lists(source);
  // Only the Source has the agent's own posts, and what was written before the agent was set up.
  const history = await source.history(thread).catch(unlessPermanent);
  return [...(await services.store.triggers.on(thread, LATEST)), ...(history?.messages ?? [])].filter(
    ({ sender: { id, bot }, ...written }) =>
      bot || !allowed.has(id) || bots.has(id) || reviewers.has(id) || ('own' in written && written.own),
  );
}

/** Gives, for a message, what strangers, bots and the agent had written on these Threads before it. */
export async function loadOthersTexts(
  services: HistoryServices,
  roster: Roster,
  threads: string[],
): Promise<(message: Message) => string[]> {
  const written = (
    await Promise.all([...new Set(threads)].map((thread) => loadThreadTexts(services, roster, thread)))
  ).flat();
  return (message) =>
    written
      .filter(({ id, at }) => id !== message.id && Date.parse(at) <= Date.parse(message.at))
      .map(({ text }) => text);
}
