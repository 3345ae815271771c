import { z } from 'zod';
import { UNKNOWN_SENDER, isMessage } from '../../../domain/trigger/trigger.js';
import { visibleText } from '../../../domain/trigger/visible-text.js';
import { unlessDenied } from '../client/errors.js';
import type { Repository } from '../client/github-client.js';
import { type Review, type User, iso } from '../client/schemas.js';
import { type ParsedMessage, isOwn, toSender, toVerdict } from '../messages/messages.js';
import type { Found } from './changed-facts.js';
import type { IssueEvent } from './issue-events.js';
import { lastEdit } from './new-triggers.js';
import { type Snapshot, hash, loadStoredText } from './snapshot.js';

/** The message that a webhook said was edited or deleted, and by whom. */
export interface Delivered {
  message: string;
  by?: User;
}

/** An edit, unless it added the mention and so has been stored as a request. */
export async function describeEdit(
  repository: Repository,
  parsed: ParsedMessage,
  delivered?: Delivered,
): Promise<Found[]> {
  const { message, item, updatedAt } = parsed;
  const { id, kind, text, ref } = message;
  if ((await repository.intake.find(`${id}-edit`))?.text === text) return [];
  const editor = (delivered?.message === id && delivered.by) || (await lastEdit(repository, parsed)).editor;
  const own = await isOwn(repository, parsed);
  const what = `${kind === 'opened' ? 'the opening post' : id} from ${own ? 'the agent' : message.sender.login}`;
  const by = editor && toSender(editor);
  return [
    {
      summary: `${what} was edited${by ? ` by ${by.login}` : ''}, and now ${text ? 'reads' : 'is empty'}`,
      // The words are as trusted as the weaker of those who wrote them, and the agent vouches for none.
      ...(own
        ? { sender: by ?? UNKNOWN_SENDER }
        : { sender: message.sender, ...(by && editor.id !== item.user?.id && { edit: { editor: by } }) }),
      // A review does not say when it was edited.
      ...(kind !== 'review' && { at: iso(updatedAt) }),
      message: id,
      text,
      ref,
    },
  ];
}

async function wasEdited(repository: Repository, parsed: ParsedMessage, known: string | undefined): Promise<boolean> {
  if (known) return known !== hash(parsed.message.text);
  const stored = await loadStoredText(repository, parsed);
  if (stored !== undefined) return hash(stored) !== hash(parsed.message.text);
  // The agent edits no comment but its status comment.
  return parsed.updatedAt > parsed.createdAt && isOwn(repository, parsed);
}

export async function findEdits(
  repository: Repository,
  known: Snapshot['messages'],
  present: ParsedMessage[],
  delivered?: Delivered,
): Promise<Found[]> {
  const edits: Found[] = [];
  for (const parsed of present)
    if (await wasEdited(repository, parsed, known[parsed.message.id]))
      edits.push(...(await describeEdit(repository, parsed, delivered)));
  return edits;
}

/** Those of `missing` that are gone. A list can also lack a comment because its pages shifted while they were read. */
export async function findDeletions(
  { api, intake }: Repository,
  missing: string[],
): Promise<(Found & { message: string })[]> {
  const deletions = [];
  for (const id of missing) {
    const path = id.replace('comment-', 'issues/comments/').replace('inline-', 'pulls/comments/');
    if (await unlessDenied(api.get(path, z.object({})), 404, 410)) continue;
    const sender = (await intake.find(id))?.sender;
    const summary = `${id}${sender ? ` from ${sender.login}` : ''} was deleted`;
    deletions.push({ id: `${id}-deleted`, summary, message: id, ...(sender && { sender }) });
  }
  return deletions;
}

/** The reviews that were stored with another verdict, and whose dismissal has not been. */
export async function findDismissed(
  { intake }: Repository,
  reviews: Review[],
  known: Snapshot['messages'],
): Promise<Review[]> {
  const dismissed = [];
  for (const review of reviews.filter((each) => toVerdict(each) === 'dismissed')) {
    const id = `review-${review.id}`;
    const stored = await intake.find(id);
    const wasRead = stored && isMessage(stored) ? stored.review?.verdict !== 'dismissed' : id in known;
    if (wasRead && !(await intake.find(`${id}-dismissed`))) dismissed.push(review);
  }
  return dismissed;
}

export function describeDismissal({ secrets }: Repository, { id, user }: Review, events: IssueEvent[]): Found {
  const event = events.findLast(({ dismissed_review }) => dismissed_review?.review_id === id);
  return {
    id: `review-${id}-dismissed`,
    summary: `review-${id} from ${toSender(user).login} was dismissed${event?.actor ? ` by ${event.actor.login}` : ''}`,
    text: secrets.mask(visibleText(event?.dismissed_review?.dismissal_message ?? '')),
    ...(event && { sender: toSender(event.actor), at: iso(event.created_at) }),
  };
}
