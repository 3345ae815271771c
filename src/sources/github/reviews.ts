import { flatMapInSlices, inSlice } from '../../domain/time-slices.js';
import type { Repository } from './connection.js';
import { unlessDenied } from './failure.js';
import { type Written, fromInline, fromReview } from './messages.js';
import { InlineComment, Review, iso } from './shapes.js';

export async function submittedReviews({ api }: Repository, number: number, since = 0): Promise<Review[]> {
  const reviews = await api.list(`pulls/${number}/reviews`, Review);
  return reviews.filter(({ state, submitted_at: at }) => state !== 'PENDING' && at && at >= since);
}

/** A review and its inline comments, which are dated by it: they may have been drafted long before. */
export async function wholeReview(repository: Repository, number: number, review: Review): Promise<Written[]> {
  const path = `pulls/${number}/reviews/${review.id}/comments`;
  const comments =
    (await unlessDenied(repository.api.with({ remembered: undefined }).list(path, InlineComment), 404)) ?? [];
  const inline = await flatMapInSlices(comments, (comment) => fromInline(repository, comment));
  const dated = inline.map((written) => {
    const createdAt = Math.max(written.createdAt, review.submitted_at ?? 0);
    return { ...written, createdAt, message: { ...written.message, at: iso(createdAt) } };
  });
  return [...(await inSlice(() => fromReview(repository, review))), ...dated];
}
