import { type ForgottenPost, asAnswered, isAnswered, leadsToWork } from '../../domain/eval/answered.js';
import { type Routing, isPlainStop } from '../../domain/eval/routing.js';
import { Refusal } from '../../domain/failure.js';
import { isMessage, type Trigger } from '../../domain/trigger.js';
import { hashOfKey } from '../../sources/post-key.js';
import type { ThreadHistory } from '../../sources/source.js';
import { sourceFor, type Parts } from '../parts.js';
import { publicKey } from '../post.js';

/** The mark that a restore leaves. */
export const RESTORED = 'restored';
export interface Restore {
  takenAt: string;
  restoredAt: string;
}

/** Allows for a Source's clock that is ahead of ours. */
const CLOCK_SLACK_MS = 10 * 60_000;

const lineKey = (trigger: string) => `answer:${trigger}`;

async function forgottenPosts(
  parts: Parts,
  trigger: Trigger,
  messages: ThreadHistory['messages'],
  { takenAt, restoredAt }: Restore,
): Promise<ForgottenPost[]> {
  // A stop's line settles all that came before it, as a Ticket's post does.
  const isStop = ({ text }: { text: string }) =>
    isMessage(trigger) && isPlainStop({ ...trigger, addressee: 'agent', text });
  const asked = [...messages.filter(({ own }) => !own), trigger].filter((message) => !isStop(message));
  const lines = new Map(asked.map((message) => [hashOfKey(publicKey(parts, lineKey(message.id))), message]));
  const posts = [];
  for (const { id, postId = id, at, answers, keyHash = '' } of messages.filter(({ own }) => own)) {
    // A turn that was running at the backup finds its post again and stores it, so the time counts too.
    const isSinceBackup = Date.parse(at) > Date.parse(takenAt) && Date.parse(at) < Date.parse(restoredAt);
    if (isSinceBackup || !(await parts.store.posts.has(trigger.thread, postId)))
      posts.push({ id, at, answers, lineFor: lines.get(keyHash) });
  }
  return posts;
}

/** `routing`, less the work that the agent from before a restore has done and answered. */
export async function withoutAnsweredWork(parts: Parts, trigger: Trigger, routing: Routing): Promise<Routing> {
  if (!leadsToWork(routing) || (isMessage(trigger) && trigger.handedBackBy)) return routing;
  const restore = await parts.store.marks.get<Restore>(RESTORED);
  if (!restore || Date.parse(trigger.at) > Date.parse(restore.restoredAt) + CLOCK_SLACK_MS) return routing;

  const history = await sourceFor(parts, trigger.thread)
    .history(trigger.thread, Infinity)
    .catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
    });
  const messages = history?.messages ?? [];
  const posts = await forgottenPosts(parts, trigger, messages, restore);
  if (
    !isAnswered(
      trigger,
      posts,
      messages.map(({ id }) => id),
    )
  )
    return routing;
  const answered = asAnswered(routing);
  // With its key claimed, the Eval's line is looked for before it is sent.
  if (answered.evaluate) await parts.store.effects.claim(lineKey(trigger.id), null, new Date(0), trigger.at);
  return answered;
}
