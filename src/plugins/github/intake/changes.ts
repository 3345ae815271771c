import { flatMapInSlices } from '../../../domain/text/time-slices.js';
import { type Change, UNKNOWN_SENDER } from '../../../domain/trigger/trigger.js';
import { type Repository, isAgent } from '../client/github-client.js';
import { type Review, iso } from '../client/schemas.js';
import { listComments, listInline } from '../messages/comments.js';
import { fromIssue, fromReview, toSender } from '../messages/messages.js';
import type { Subject } from '../messages/subject.js';
import { issueThread } from '../thread.js';
import { type Found, compareFacts, withActor } from './changed-facts.js';
import {
  type Delivered,
  describeDismissal,
  describeEdit,
  findDeletions,
  findDismissed,
  findEdits,
} from './changed-messages.js';
import { listIssueEvents } from './issue-events.js';
import { OVERLAP_MS } from './list-feed.js';
import { loadOwnWrites } from './own-writes.js';
import { type Facts, type Snapshot, hash, loadSnapshot, saveSnapshot, toFacts } from './snapshot.js';

export interface Reading {
  /** The pull request's reviews, if they were read. */
  reviews?: Review[];
  /** A comment may have been edited or deleted. Finding out costs a request or two. */
  withComments?: boolean;
  delivered?: Delivered;
}

function toChange({ name, secrets }: Repository, number: number, id: string, at: number, found: Found): Change {
  const place = { thread: issueThread(name, number), repository: name, scope: 'comments', observed: false, url: '' };
  const unsaid = { id: `${name}#${number}-${id}`, sender: UNKNOWN_SENDER, text: '', at: iso(at) };
  return { kind: 'changed', ...place, ...unsaid, ...found, summary: secrets.mask(found.summary) };
}

/** The facts that the Executor knows: those last read, and what the agent itself has set since. */
function knownFacts(before: Snapshot | undefined, ownWrites: Partial<Facts>[], present: Facts): Facts {
  const isOwnValue = ([field, value]: [string, unknown]) =>
    ownWrites.some((write) => write[field as keyof Facts] === value);
  const own = Object.fromEntries(Object.entries(present).filter(isOwnValue));
  return { ...(before?.facts ?? { ...present, ...ownWrites[0] }), ...own };
}

async function compareMessages(
  repository: Repository,
  { issue: { number }, pull }: Subject,
  known: Snapshot['messages'],
  { reviews = [], withComments, delivered }: Reading,
): Promise<{ found: Found[]; messages: Snapshot['messages'] }> {
  const comments = withComments ? await listComments(repository, number) : undefined;
  const inline = withComments && pull ? await listInline(repository, number) : undefined;
  const present = [
    ...(comments ?? []),
    ...(inline ?? []),
    ...(await flatMapInSlices(reviews, (review) => fromReview(repository, review))),
  ];
  const hashes = Object.fromEntries(present.map(({ message }) => [message.id, hash(message.text)]));
  const wasListed = (id: string) => (comments && id.startsWith('comment-')) || (inline && id.startsWith('inline-'));
  // A comment that came by webhook is in no snapshot until the next poll.
  const heard = delivered && (await repository.intake.find(delivered.message)) ? [delivered.message] : [];
  const missing = [...new Set([...Object.keys(known), ...heard])].filter((id) => wasListed(id) && !(id in hashes));
  const deletions = await findDeletions(repository, missing);
  const kept = Object.entries(known).filter(([id]) => !deletions.some(({ message }) => message === id));
  return {
    found: [...(await findEdits(repository, known, present, delivered)), ...deletions],
    messages: { ...Object.fromEntries(kept), ...hashes },
  };
}

/** Stores a Trigger for each thing that has changed on a followed Thread since its snapshot, and takes a new one. */
export async function storeChanges(repository: Repository, subject: Subject, reading: Reading): Promise<void> {
  const { issue, pull } = subject;
  const { number } = issue;
  const before = await loadSnapshot(repository, number);
  const digest = hash(JSON.stringify([issue, reading.reviews]));
  if (digest === before?.digest && !reading.withComments) return;

  const at = Math.max(repository.api.client.now(), issue.updated_at);
  const facts = toFacts(repository, subject);
  const known = knownFacts(before, await loadOwnWrites(repository, number, before?.at), facts);
  const inlineCount = pull?.review_comments;
  const withComments = reading.withComments || (inlineCount ?? Infinity) < (before?.inlineCount ?? 0);
  const { found, messages } = await compareMessages(repository, subject, before?.messages ?? {}, {
    ...reading,
    withComments,
  });
  for (const opening of known.body === facts.body ? [] : fromIssue(repository, issue))
    found.unshift(...(await describeEdit(repository, opening, reading.delivered)));

  const changedFacts = compareFacts(repository, known, facts);
  const dismissed = await findDismissed(repository, reading.reviews ?? [], before?.messages ?? {});
  const needsEvents = dismissed.length > 0 || changedFacts.some(({ matches }) => matches);
  const events = needsEvents ? await listIssueEvents(repository, number) : [];
  const recent = events.filter(({ created_at }) => created_at >= (before?.at ?? 0) - OVERLAP_MS);
  // Where GitHub does not say who changed a title, the words are the author's.
  const author = isAgent(repository, issue.user) ? UNKNOWN_SENDER : toSender(issue.user, issue.author_association);
  for (const fact of changedFacts)
    found.push({ at: iso(issue.updated_at), ...(fact.text && { sender: author }), ...withActor(fact, recent) });
  found.push(...dismissed.map((review) => describeDismissal(repository, review, events)));

  const revision = (before?.revision ?? 0) + Number(found.length > 0);
  const toTrigger = (change: Found): Change => {
    const id = `changed-${revision}-${hash(`${change.message ?? change.summary} ${change.text}`)}`;
    return { ...toChange(repository, number, id, at, change), url: issue.html_url, ...(pull && { pull: number }) };
  };
  if (found.length > 0) await repository.intake.add(found.map(toTrigger));
  await saveSnapshot(repository, number, { revision, at, facts, messages, digest, inlineCount });
}

/** Says that a followed Thread can no longer be read, once. */
export async function storeDisappearance(repository: Repository, number: number): Promise<void> {
  const summary = 'nothing can be read any more: it was deleted or moved, or the agent has lost its access';
  await repository.intake.add([toChange(repository, number, 'gone', repository.api.client.now(), { summary })]);
}
