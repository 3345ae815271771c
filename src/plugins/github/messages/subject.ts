import { z } from 'zod';
import { oneLine } from '../../../domain/text/shorten.js';
import { visibleCharacters } from '../../../domain/trigger/visible-text.js';
import type { Repository } from '../client/github-client.js';
import { Issue, OptionalText, PullRequest } from '../client/schemas.js';
import { parsePageUrl } from './messages.js';

const IssuePage = Issue.extend({
  state_reason: OptionalText,
  locked: z.boolean().optional(),
  milestone: z.object({ title: z.string() }).nullish(),
});
const PullPage = PullRequest.extend({ ...IssuePage.shape, review_comments: z.number().optional() });

/** The issue or pull request that a Thread is about, as its page shows it. */
export interface Subject {
  issue: z.infer<typeof IssuePage>;
  pull?: z.infer<typeof PullPage>;
}

/** Knowing that it `isPull` saves a request, since a pull request has all the fields of its issue. */
export async function readSubject({ api }: Pick<Repository, 'api'>, number: number, isPull = false): Promise<Subject> {
  const issue = isPull ? undefined : await api.get(`issues/${number}`, IssuePage);
  if (issue && !parsePageUrl(issue.html_url)?.isPull) return { issue };
  const pull = await api.get(`pulls/${number}`, PullPage);
  return { issue: pull, pull };
}

/** A label's, branch's or milestone's name, fit to stand inside a sentence for a model. */
export function quoteName(name: string): string {
  return JSON.stringify(oneLine(visibleCharacters(name), 100));
}

/** Why an issue was closed: `not planned`, `duplicate` or `completed`. */
export function closeReason({ issue: { state, state_reason }, pull }: Subject): string | undefined {
  return (!pull && state === 'closed' && state_reason?.replaceAll('_', ' ')) || undefined;
}

/** What the page shows beside the messages. It is empty for a plain open issue. */
export function describeSubject(subject: Subject): string {
  const { issue, pull } = subject;
  const reason = closeReason(subject);
  const list = (what: string, names: string[] = []) => names.length > 0 && `${what}: ${names.slice(0, 20).join(', ')}`;
  return [
    issue.state === 'closed' && (pull?.merged_at ? 'Merged' : `Closed${reason ? ` as ${reason}` : ''}`),
    pull?.draft && 'A draft',
    issue.locked && 'Locked',
    list(
      'Labels',
      issue.labels?.map(({ name }) => quoteName(name)),
    ),
    list(
      'Assigned to',
      issue.assignees?.flatMap((user) => user?.login ?? []),
    ),
    issue.milestone && `Milestone: ${quoteName(issue.milestone.title)}`,
  ]
    .flatMap((fact) => (fact ? `${fact}.` : []))
    .join(' ');
}
