import { z } from 'zod';
import type { Repository } from '../client/github-client.js';
import { Comment, InlineComment, Issue, Review, User } from '../client/schemas.js';
import { findPull } from '../forge/pulls.js';
import { isStatusComment } from '../messages/marker.js';
import { type ParsedMessage, fromComment, fromInline, fromIssue, fromReview } from '../messages/messages.js';
import { listSubmittedReviews, readReviews } from '../messages/reviews.js';
import { issueNumber, issueThread } from '../thread.js';
import { listAssignments } from './assignments.js';
import type { Delivered } from './changed-messages.js';
import { storeChanges } from './changes.js';
import { storeResults } from './check-results.js';
import { storeDefaultBranchFailures } from './default-branch-checks.js';
import { OVERLAP_MS } from './list-feed.js';
import { findNewTriggers, storeTriggers } from './new-triggers.js';
import { readThread } from './thread-state.js';

/** Stores the Triggers of one webhook delivery. */
export type Handler = (repository: Repository, start: number) => Promise<void>;

const Change = z.object({
  action: z.string(),
  sender: User.optional(),
  changes: z.object({ body: z.object({ from: z.string().nullish() }).optional() }).optional(),
});
const numbered = z.object({ number: z.number() });
type MaybePull = z.infer<typeof numbered> | null | undefined;
const Run = z.object({ head_sha: z.string().optional(), pull_requests: z.array(numbered.nullable()).nullish() });

type MessageReader<T> = (repository: Repository, payload: T) => ParsedMessage[] | Promise<ParsedMessage[]>;

/** A message is taken from the delivery itself, so that it reaches the router with no request to GitHub. */
function message<T>(shape: z.ZodType<T>, read: MessageReader<T>) {
  return (payload: unknown): Handler => {
    const [{ action, sender, changes }, parsed] = [Change.parse(payload), shape.parse(payload)];
    const delivered = action === 'edited' ? { editor: sender, before: changes?.body?.from ?? '' } : 'new';
    return async (repository, start) => {
      const messages = (await read(repository, parsed)).filter(({ item }) => !isStatusComment(repository, item));
      const hasNewText = action === 'edited' ? changes?.body : action !== 'deleted';
      if (hasNewText) await storeTriggers(repository, await findNewTriggers(repository, start, messages, delivered));
      for (const { message } of action === 'edited' || action === 'deleted' ? messages : [])
        await refreshThreads(repository, [issueNumber(message.thread) ?? 0], { message: message.id, by: sender });
    };
  };
}

const Subject = z.union([
  z.object({ issue: Issue }).transform(({ issue }) => issue),
  z.object({ pull_request: Issue }).transform(({ pull_request }) => pull_request),
]);

function assignment(payload: unknown): Handler {
  const issue = Subject.parse(payload);
  return async (repository, start) => {
    const requests = await listAssignments(repository, issue, Math.max(start, issue.updated_at - OVERLAP_MS));
    await storeTriggers(repository, requests);
    await refreshThreads(repository, [issue.number]);
  };
}

/** Deliveries come out of order, so one about state only says where to read the present state. */
async function refreshThreads(repository: Repository, numbers: number[], delivered?: Delivered): Promise<void> {
  const { intake, name } = repository;
  const threads = await intake.followed(
    name,
    numbers.map((number) => issueThread(name, number)),
  );
  const followed = new Set(threads.map(({ thread }) => issueNumber(thread)));
  for (const number of numbers.filter((each) => followed.has(each))) {
    const state = await readThread(repository, number);
    const isAboutReview = delivered?.message.startsWith('review-');
    const reviews = isAboutReview ? await listSubmittedReviews(repository, number) : undefined;
    await storeChanges(repository, state.subject, { reviews, withComments: delivered && !isAboutReview, delivered });
    await storeResults(repository, state.triggers);
    await state.storeStateChange();
  }
}

function stateChange(payload: unknown): Handler {
  const { number } = Subject.parse(payload);
  return (repository) => refreshThreads(repository, [number]);
}

async function refreshChecks(repository: Repository, start: number, pulls: MaybePull[], sha?: string): Promise<void> {
  const numbers = pulls.flatMap((pull) => pull?.number ?? []);
  await refreshThreads(repository, numbers);
  await storeDefaultBranchFailures(repository, start, sha);
}

function finished(field: string) {
  return (payload: unknown): Handler => {
    const run = z.object({ [field]: Run }).parse(payload)[field];
    return (repository, start) => refreshChecks(repository, start, run?.pull_requests ?? [], run?.head_sha);
  };
}

function status(payload: unknown): Handler | undefined {
  const { state, sha, branches } = z
    .object({ state: z.string(), sha: z.string().optional(), branches: z.array(z.object({ name: z.string() })) })
    .parse(payload);
  if (state === 'pending') return undefined;
  return async (repository, start) =>
    refreshChecks(repository, start, await Promise.all(branches.map(({ name }) => findPull(repository, name))), sha);
}

const opening = message(Subject, fromIssue);
const comment = message(z.object({ comment: Comment }), (repository, it) => fromComment(repository, it.comment));
const inline = message(z.object({ comment: InlineComment }), (repository, it) => fromInline(repository, it.comment));
const Reviewed = z.object({ review: Review, pull_request: numbered });

function dismissal(payload: unknown): Handler {
  const { review, pull_request } = Reviewed.parse(payload);
  return (repository) => refreshThreads(repository, [pull_request.number], { message: `review-${review.id}` });
}

const readAgainAfter = (...actions: string[]) => Object.fromEntries(actions.map((action) => [action, stateChange]));
const ofIssues = {
  opened: opening,
  edited: opening,
  assigned: assignment,
  labeled: assignment,
  ...readAgainAfter(
    'closed',
    'reopened',
    'unassigned',
    'unlabeled',
    'locked',
    'unlocked',
    'milestoned',
    'demilestoned',
  ),
};

/** The events and actions that are used. Each gives its handler, or throws if the payload has the wrong shape. */
export const WEBHOOK_HANDLERS: Record<string, Record<string, (payload: unknown) => Handler | undefined>> = {
  issues: ofIssues,
  pull_request: { ...ofIssues, ...readAgainAfter('synchronize', 'converted_to_draft', 'ready_for_review') },
  issue_comment: { created: comment, edited: comment, deleted: comment },
  pull_request_review_comment: { created: inline, edited: inline, deleted: inline },
  pull_request_review: {
    // If the inline comments cannot be read now, they still come in deliveries of their own.
    submitted: message(Reviewed, (repository, { review, pull_request }) =>
      readReviews(repository, pull_request.number, [review]).catch(() => fromReview(repository, review)),
    ),
    edited: message(Reviewed, (repository, { review }) => fromReview(repository, review)),
    dismissed: dismissal,
  },
  check_run: { completed: finished('check_run') },
  workflow_run: { completed: finished('workflow_run') },
  status: { '': status },
};
