import { clip } from '../../../domain/text/excerpt.js';
import { flatMapInSlices } from '../../../domain/text/time-slices.js';
import { visibleCharacters, visibleText } from '../../../domain/trigger/visible-text.js';
import type { ThreadHistory } from '../../../ports/source.js';
import { unlessDenied } from '../client/errors.js';
import { type Repository, isAgent } from '../client/github-client.js';
import { Comment, InlineComment, Issue, iso } from '../client/schemas.js';
import { parseMarker } from './marker.js';
import {
  fromComment,
  fromInline,
  fromIssue,
  fromReview,
  inTimeOrder,
  isOwn,
  toSender,
  type ParsedMessage,
} from './messages.js';
import { listSubmittedReviews, readReviews } from './reviews.js';

const LATEST = 30;
/** Other bots may not crowd out what people said. */
const LATEST_BY_BOTS = 10;
const LONGEST_COMMENT = 4000;

async function reviewMessages(repository: Repository, number: number): Promise<ParsedMessage[]> {
  const [reviews, inline] = await Promise.all([
    listSubmittedReviews(repository, number),
    unlessDenied(repository.api.list(`pulls/${number}/comments`, InlineComment), 404),
  ]);
  // Gitea lists inline comments only by review.
  if (!inline)
    return (await Promise.all(reviews.slice(-LATEST).map((one) => readReviews(repository, number, [one])))).flat();
  return [
    ...(await flatMapInSlices(reviews, (review) => fromReview(repository, review))),
    ...(await flatMapInSlices(inline, (comment) => fromInline(repository, comment))),
  ];
}

export async function readIssueHistory(
  repository: Repository,
  number: number,
  latest = LATEST,
): Promise<ThreadHistory> {
  const { api, secrets } = repository;
  const [issue, comments] = await Promise.all([
    api.get(`issues/${number}`, Issue),
    api.list(`issues/${number}/comments`, Comment),
  ]);
  const opening = fromIssue(repository, issue);
  const reviews = opening[0]?.message.pull ? await reviewMessages(repository, number) : [];
  const all = [...(await flatMapInSlices(comments, (comment) => fromComment(repository, comment))), ...reviews];
  const later = inTimeOrder(all.map((parsed) => ({ ...parsed.message, parsed })));
  const byOtherBots = later.filter(({ sender, parsed }) => sender.bot && !isAgent(repository, parsed.item.user));
  const crowding = new Set(byOtherBots.slice(0, -LATEST_BY_BOTS));
  const kept = later
    .filter((message) => !crowding.has(message))
    .slice(-latest)
    .map(({ parsed }) => parsed);

  const messages = [...opening, ...kept].map(async (parsed) => {
    const { id, kind, sender, at, text, inline, review, ref } = parsed.message;
    const whole = inline ? `On ${inline.place}: ${text}` : text || (review?.approves ? 'Approved.' : '');
    const shown = kind === 'opened' ? whole : clip(whole, LONGEST_COMMENT, `The whole message is at ${ref?.path}.`);
    const own = await isOwn(repository, parsed);
    return { id, sender, at, text: shown, own, ...parseMarker(repository, parsed.item) };
  });
  const title = secrets.mask(visibleCharacters(issue.title));
  return { title, url: issue.html_url, messages: await Promise.all(messages), omitted: later.length - kept.length };
}

export async function readCommitHistory(repository: Repository, sha: string, latest = LATEST): Promise<ThreadHistory> {
  const { api, facts, secrets } = repository;
  const comments = (await unlessDenied(api.list(`commits/${sha}/comments`, Comment))) ?? [];
  const messages = await flatMapInSlices(comments.slice(-latest), (comment) => {
    const marker = parseMarker(repository, comment);
    const text = clip(secrets.mask(visibleText(comment.body)), LONGEST_COMMENT);
    const [id, at] = [`commit-comment-${comment.id}`, iso(comment.created_at)];
    return { id, sender: toSender(comment.user), at, text, own: Boolean(marker), ...marker };
  });
  const omitted = comments.length - messages.length;
  return { title: `Commit ${sha.slice(0, 7)}`, url: `${facts.html_url}/commit/${sha}`, messages, omitted };
}
