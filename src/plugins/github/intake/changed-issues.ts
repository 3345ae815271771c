import type { Message } from '../../../domain/trigger/trigger.js';
import { unlessDenied } from '../client/errors.js';
import { type Repository, withEtags } from '../client/github-client.js';
import type { EtagCache } from '../client/repository-api.js';
import type { Issue } from '../client/schemas.js';
import { type ParsedMessage, parsePageUrl } from '../messages/messages.js';
import { listSubmittedReviews, readReviews } from '../messages/reviews.js';
import { listAssignments, isAssignedToAgent } from './assignments.js';

/** `updated_at` has whole seconds and can hide a second change, so an issue is read again until this has passed. */
const SETTLE_MS = 2000;

interface Unsettled {
  issue: Issue;
  since: number;
  reviewsRead: Set<number>;
  etags: EtagCache;
}

export interface IssueActivity {
  reviews: ParsedMessage[];
  assignments: Message[];
  /** Call it once their Triggers are stored. */
  done(): void;
}

/** Reviews and assignments have no repository-wide list. They are read for the issues that changed. */
export class ChangedIssues {
  readonly #unsettled = new Map<number, Unsettled>();

  note(repository: Repository, issue: Issue, since: number): void {
    if (!parsePageUrl(issue.html_url)?.isPull && !isAssignedToAgent(repository, issue)) return;
    const known = this.#unsettled.get(issue.number) ?? { since, reviewsRead: new Set<number>(), etags: new Map() };
    this.#unsettled.set(issue.number, { ...known, issue });
  }

  readTasks(repository: Repository): (() => Promise<IssueActivity>)[] {
    return [...this.#unsettled.values()].map(({ issue, since, reviewsRead, etags }) => async () => {
      const settled = repository.api.client.now() > issue.updated_at + SETTLE_MS;
      const here = withEtags(repository, etags);
      const isPull = parsePageUrl(issue.html_url)?.isPull;
      const submitted = (isPull && (await unlessDenied(listSubmittedReviews(here, issue.number, since), 404))) || [];
      const unread = submitted.filter(({ id }) => !reviewsRead.has(id));
      const reviews = await readReviews(here, issue.number, unread);
      const done = () => {
        for (const { id } of submitted) reviewsRead.add(id);
        if (settled) this.#unsettled.delete(issue.number);
      };
      return { reviews, assignments: await listAssignments(here, issue, since), done };
    });
  }
}
