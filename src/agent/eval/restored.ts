import { unlessPermanent } from '../../domain/errors.js';
import {
  FOR_FORGOTTEN_TICKET,
  type ForgottenPost,
  type Restore,
  asAnswered,
  isAnswered,
  leadsToWork,
} from '../../domain/eval/answered.js';
import { type Routing, isPlainStop } from '../../domain/eval/routing.js';
import { DAY_MS } from '../../domain/time.js';
import { isMessage, type Trigger } from '../../domain/trigger/trigger.js';
import { hashPostKey } from '../../ports/post-key.js';
import type { ThreadHistory } from '../../ports/source.js';
import { publicKey } from '../post.js';
import { sourceFor, type Services } from '../services.js';

/** Allows for a Source's clock that is ahead of ours. */
const CLOCK_SLACK_MS = 10 * 60_000;
/** For how long people may go on writing to a Ticket that the store has forgotten. */
const IDLE_TICKET_MS = 30 * DAY_MS;

type RestoreServices = Pick<Services, 'sources' | 'store'>;
type Messages = ThreadHistory['messages'];

const lineKey = (trigger: string) => `answer:${trigger}`;
const isStop = (trigger: Trigger, text: string) =>
  isMessage(trigger) && isPlainStop({ ...trigger, addressee: 'agent', text });

async function findForgottenPosts(
  services: RestoreServices,
  trigger: Trigger,
  messages: Messages,
  { takenAt, restoredAt }: Restore,
): Promise<ForgottenPost[]> {
  // An Eval's reply answers one sender. The reply to a stop answers all before it, so stops are left out here.
  const asked = [...messages.filter(({ own }) => !own), trigger].filter(({ text }) => !isStop(trigger, text));
  const lines = new Map(asked.map((message) => [hashPostKey(publicKey(services, lineKey(message.id))), message]));
  const posts = [];
  for (const { id, postId = id, at, answers, keyHash = '' } of messages.filter(({ own }) => own)) {
    // A turn that ran at the backup finds its post again and stores it, so a stored post may still be a forgotten one.
    const isSinceBackup = Date.parse(at) > Date.parse(takenAt) && Date.parse(at) < Date.parse(restoredAt);
    if (isSinceBackup || !(await services.store.posts.has(trigger.thread, postId)))
      posts.push({ id, at, answers, lineFor: lines.get(keyHash) });
  }
  return posts;
}

/** Whether the Thread is that of a Ticket which began after the backup, and was neither a guest there nor stopped. */
function hadTicket(trigger: Trigger, messages: Messages, posts: ForgottenPost[], { takenAt }: Restore): boolean {
  if ((trigger.pull && !messages[0]?.own) || messages.some(({ text }) => isStop(trigger, text))) return false;
  return posts.some(({ at, lineFor }) => !lineFor && Date.parse(at) > Date.parse(takenAt) - CLOCK_SLACK_MS);
}

/**
 * Corrects `routing` by what the Thread shows of the time between a backup and its restore, which the store has lost.
 * `hasNoTicket`: the Trigger is an allowed person's, on a Thread that has no Ticket in the store.
 */
export async function correctAfterRestore(
  services: RestoreServices,
  trigger: Trigger,
  routing: Routing,
  hasNoTicket = false,
): Promise<Routing> {
  const mayBeFollowUp =
    hasNoTicket &&
    !routing.explicit &&
    isMessage(trigger) &&
    trigger.addressee === 'nobody' &&
    trigger.text.trim() !== '';
  if (!(mayBeFollowUp || leadsToWork(routing)) || (isMessage(trigger) && trigger.handedBackBy)) return routing;
  const restore = await services.store.install.get('restore');
  const windowMs = mayBeFollowUp ? IDLE_TICKET_MS : CLOCK_SLACK_MS;
  if (!restore || Date.parse(trigger.at) > Date.parse(restore.restoredAt) + windowMs) return routing;

  const readHistory = async () => sourceFor(services, trigger.thread).history(trigger.thread, Infinity);
  const { messages = [] } = (await readHistory().catch(unlessPermanent)) ?? {};
  const posts = await findForgottenPosts(services, trigger, messages, restore);
  const order = messages.map(({ id }) => id);
  if (!isAnswered(trigger, posts, order))
    return mayBeFollowUp && hadTicket(trigger, messages, posts, restore) ? FOR_FORGOTTEN_TICKET : routing;
  const answered = asAnswered(routing);
  // Claiming the key makes `writeOnce` look for the Eval's reply on the Thread before it sends one.
  if (answered.evaluate) await services.store.effects.claim(lineKey(trigger.id), null, new Date(0), trigger.at);
  return answered;
}
