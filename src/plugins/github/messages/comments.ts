import { flatMapInSlices } from '../../../domain/text/time-slices.js';
import { unlessDenied } from '../client/errors.js';
import type { Repository } from '../client/github-client.js';
import { Comment, InlineComment } from '../client/schemas.js';
import { isStatusComment } from './marker.js';
import { type ParsedMessage, fromComment, fromInline } from './messages.js';

/** A Thread's conversation. The status comment is left out: it says nothing to anyone, and keeps changing. */
export async function listComments(repository: Repository, number: number): Promise<ParsedMessage[]> {
  const comments = await repository.api.list(`issues/${number}/comments`, Comment);
  return flatMapInSlices(comments, (item) => (isStatusComment(repository, item) ? [] : fromComment(repository, item)));
}

/** Undefined on Gitea, which lists inline comments only by review. */
export async function listInline(repository: Repository, number: number): Promise<ParsedMessage[] | undefined> {
  const comments = await unlessDenied(repository.api.list(`pulls/${number}/comments`, InlineComment), 404);
  return comments && flatMapInSlices(comments, (comment) => fromInline(repository, comment));
}
