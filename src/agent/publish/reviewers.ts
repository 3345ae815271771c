/** Asks people to review, and resolves their threads. No refusal here fails the work that it follows. */
import { PermanentError, unlessPermanent } from '../../domain/errors.js';
import type { TicketRecord } from '../../domain/ticket/record.js';
import { sourceName } from '../../domain/trigger/thread.js';
import { isMessage, type Message, type Sender } from '../../domain/trigger/trigger.js';
import type { Pull } from '../../ports/forge.js';
import { loadTicketMessage } from '../post.js';
import { forgeFor, loadRequest, type Services } from '../services.js';
import type { Publication } from './publication.js';

type ReviewServices = Pick<Services, 'forges' | 'store'>;

/** The person who asked for the work, if they did so on the Forge. Work that a rule started has none. */
export async function loadRequester(services: ReviewServices, ticket: TicketRecord): Promise<Sender | undefined> {
  const { sender, thread } = await loadRequest(services, ticket);
  const isOnForge = sourceName(thread) === forgeFor(services, ticket.repository).name;
  return isOnForge && ticket.mandate.strength === 'explicit' && !sender.bot ? sender : undefined;
}

/**
 * Asks each person once for each `occasion`, and gives the logins of those who were asked. It needs no claim first:
 * a request that is repeated while it stands changes nothing.
 */
async function ask(
  services: ReviewServices,
  { id, repository }: TicketRecord,
  pull: number,
  people: { login: string; occasion: string }[],
): Promise<string[]> {
  const { effects } = services.store;
  const keyed = people.map(({ login, occasion }) => ({ login, key: `reviewer:${id}:${pull}:${occasion}` }));
  const earlier = await Promise.all(keyed.map(({ key }) => effects.get(key)));
  const due = keyed.filter((_, index) => !earlier[index]);
  if (due.length === 0) return [];
  const logins = due.map(({ login }) => login);
  const asked = (await forgeFor(services, repository).requestReviews?.(repository, pull, logins)) ?? [];
  for (const { key, login } of due) await effects.finish(key, id, asked.includes(login));
  return asked;
}

/** Asks the requester, unless the pull request is a draft or they have already given a verdict on its head. */
export async function askRequester(services: ReviewServices, ticket: TicketRecord, pull: Pull): Promise<string[]> {
  const requester = await loadRequester(services, ticket);
  if (!requester || pull.state !== 'open' || pull.draft) return [];
  const verdicts =
    (await forgeFor(services, ticket.repository).verdicts?.(ticket.repository, pull.number).catch(unlessPermanent)) ??
    [];
  if (verdicts.some(({ reviewer, head }) => reviewer.id === requester.id && head === pull.head)) return [];
  return ask(services, ticket, pull.number, [{ login: requester.login, occasion: 'ready' }]);
}

/** Asks those whose latest verdict wants changes to an older head than `head`. */
export async function askAgain({ services, ticket, forge }: Publication, pull: Pull, head: string): Promise<string[]> {
  if (pull.state !== 'open' || pull.draft) return [];
  const verdicts = (await forge.verdicts?.(ticket.repository, pull.number).catch(unlessPermanent)) ?? [];
  const objections = verdicts.filter((each) => !each.approves && each.head !== head && !each.reviewer.bot);
  const people = objections.map(({ id, reviewer }) => ({ login: reviewer.login, occasion: id }));
  return ask(services, ticket, pull.number, people);
}

/** The inline comments that `ids` name. Throws unless each was sent to the Ticket on this pull request. */
export async function loadInlineComments(
  { services, ticket }: Publication,
  pull: number | undefined,
  ids: string[],
): Promise<Message[]> {
  const comments: Message[] = [];
  for (const id of new Set(ids)) {
    const message = await loadTicketMessage(services, ticket, id).catch(unlessPermanent);
    if (!message || !isMessage(message) || !message.inline || message.pull !== pull)
      throw new PermanentError(`Nothing was pushed: ${id} is no inline comment on this branch’s pull request.`);
    comments.push(message);
  }
  return comments;
}

/** Gives a line for the Executor on each thread. */
export async function resolveThreads({ ticket, forge }: Publication, comments: Message[]): Promise<string[]> {
  const lines: string[] = [];
  for (const comment of comments) {
    try {
      if (!forge.resolveThread) throw new PermanentError('This Forge cannot resolve one.');
      await forge.resolveThread(ticket.repository, comment);
      lines.push(`The thread of ${comment.id} is resolved.`);
    } catch (error) {
      if (!(error instanceof PermanentError)) throw error;
      lines.push(`The thread of ${comment.id} stays open. ${error.message}`);
    }
  }
  return lines;
}
