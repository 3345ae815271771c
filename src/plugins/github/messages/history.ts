import { clip } from '../../../domain/text/excerpt.js';
import { flatMapInSlices } from '../../../domain/text/time-slices.js';
import type { Message } from '../../../domain/trigger/trigger.js';
import { visibleCharacters, visibleText } from '../../../domain/trigger/visible-text.js';
import type { ThreadHistory } from '../../../ports/source.js';
import { unlessDenied } from '../client/errors.js';
import { type Repository, isAgent } from '../client/github-client.js';
import { Comment, iso } from '../client/schemas.js';
import { rememberThread } from '../intake/snapshot.js';
import { listComments, listInline } from './comments.js';
import { isStatusComment, parseMarker } from './marker.js';
import { fromIssue, fromReview, inTimeOrder, isOwn, toSender, type ParsedMessage } from './messages.js';
import { listSubmittedReviews, readReviews } from './reviews.js';
import { describeSubject, readSubject } from './subject.js';

const LATEST = 30;
/** Other bots may not crowd out what people said. */
const LATEST_BY_BOTS = 10;
const LONGEST_COMMENT = 4000;

async function reviewMessages(repository: Repository, number: number): Promise<ParsedMessage[]> {
  const [reviews, inline] = await Promise.all([
    listSubmittedReviews(repository, number),
    listInline(repository, number),
  ]);
  if (!inline)
    return (await Promise.all(reviews.slice(-LATEST).map((one) => readReviews(repository, number, [one])))).flat();
  return [...(await flatMapInSlices(reviews, (review) => fromReview(repository, review))), ...inline];
}

function describeKind({ kind, inline, review }: Message): string {
  if (inline) return `On ${inline.place}${inline.isReply ? `, in reply to ${inline.root}` : ''}:`;
  return kind === 'review' && review?.verdict !== 'commented' ? `[Verdict: ${review?.verdict}]` : '';
}

export async function readIssueHistory(
  repository: Repository,
  number: number,
  latest = LATEST,
): Promise<ThreadHistory> {
  const { secrets } = repository;
  const [subject, comments] = await Promise.all([readSubject(repository, number), listComments(repository, number)]);
  const { issue, pull } = subject;
  const opening = fromIssue(repository, issue);
  const all = [...comments, ...(pull ? await reviewMessages(repository, number) : [])];
  await rememberThread(repository, subject, [...opening, ...all]);
  const later = inTimeOrder(all.map((parsed) => ({ ...parsed.message, parsed })));
  const byOtherBots = later.filter(({ sender, parsed }) => sender.bot && !isAgent(repository, parsed.item.user));
  const crowding = new Set(byOtherBots.slice(0, -LATEST_BY_BOTS));
  const kept = later
    .filter((message) => !crowding.has(message))
    .slice(-latest)
    .map(({ parsed }) => parsed);

  const messages = [...opening, ...kept].map(async (parsed) => {
    const { id, kind, sender, at, text, ref } = parsed.message;
    const whole = `${describeKind(parsed.message)} ${text}`.trim();
    const shown = kind === 'opened' ? whole : clip(whole, LONGEST_COMMENT, `The whole message is at ${ref?.path}.`);
    const own = await isOwn(repository, parsed);
    return { id, sender, at, text: shown, own, ...parseMarker(repository, parsed.item) };
  });
  const title = secrets.mask(visibleCharacters(issue.title));
  return {
    title,
    url: issue.html_url,
    facts: secrets.mask(describeSubject(subject)),
    messages: await Promise.all(messages),
    omitted: later.length - kept.length,
  };
}

export async function readCommitHistory(repository: Repository, sha: string, latest = LATEST): Promise<ThreadHistory> {
  const { api, facts, secrets } = repository;
  const listed = (await unlessDenied(api.list(`commits/${sha}/comments`, Comment))) ?? [];
  const comments = listed.filter((comment) => !isStatusComment(repository, comment));
  const messages = await flatMapInSlices(comments.slice(-latest), (comment) => {
    const marker = parseMarker(repository, comment);
    const text = clip(secrets.mask(visibleText(comment.body)), LONGEST_COMMENT);
    const [id, at] = [`commit-comment-${comment.id}`, iso(comment.created_at)];
    return { id, sender: toSender(comment.user), at, text, own: Boolean(marker), ...marker };
  });
  const omitted = comments.length - messages.length;
  return { title: `Commit ${sha.slice(0, 7)}`, url: `${facts.html_url}/commit/${sha}`, messages, omitted };
}
