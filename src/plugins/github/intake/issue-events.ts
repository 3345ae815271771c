import { z } from 'zod';
import { unlessDenied } from '../client/errors.js';
import type { Repository } from '../client/github-client.js';
import { OptionalText, Time, User } from '../client/schemas.js';

const IssueEvent = z.object({
  id: z.number(),
  event: z.string(),
  created_at: Time,
  actor: User.nullish(),
  assigner: User.nullish(),
  assignee: User.nullish(),
  label: z.object({ name: z.string() }).nullish(),
  dismissed_review: z.object({ review_id: z.number(), dismissal_message: OptionalText }).nullish(),
});
export type IssueEvent = z.infer<typeof IssueEvent>;

/** Who did what on an issue or pull request, oldest first. Gitea has no such list. */
export async function listIssueEvents({ api }: Pick<Repository, 'api'>, number: number): Promise<IssueEvent[]> {
  return (await unlessDenied(api.list(`issues/${number}/events`, IssueEvent), 404, 410)) ?? [];
}
