import type { Message } from '../../../domain/trigger/trigger.js';
import type { Remembered } from '../api/repository-api.js';
import { assignmentsOf, isHandedToAgent } from './assignments.js';
import type { Repository } from '../api/github-client.js';
import { unlessDenied } from '../api/errors.js';
import { type Written, placeOf } from '../messages/messages.js';
import { submittedReviews, wholeReview } from '../messages/reviews.js';
import type { Issue } from '../api/schemas.js';

/** A second change in the same second leaves an issue's time alone, so it is read until that second is well past. */
const SETTLE_MS = 2000;

interface Unsettled {
  issue: Issue;
  since: number;
  reviewsRead: Set<number>;
  remembered: Remembered;
}

export interface Findings {
  reviews: Written[];
  assignments: Message[];
  /** Call it once their Triggers are stored. */
  done(): void;
}

/** Reviews and assignments have no repository-wide list. They are read for the issues that changed. */
export class ChangedIssues {
  readonly #unsettled = new Map<number, Unsettled>();

  note(repository: Repository, issue: Issue, since: number): void {
    if (!placeOf(issue.html_url)?.isPull && !isHandedToAgent(repository, issue)) return;
    const known = this.#unsettled.get(issue.number) ?? { since, reviewsRead: new Set<number>(), remembered: new Map() };
    this.#unsettled.set(issue.number, { ...known, issue });
  }

  readings(repository: Repository): (() => Promise<Findings>)[] {
    return [...this.#unsettled.values()].map(({ issue, since, reviewsRead, remembered }) => async () => {
      const settled = repository.api.client.now() > issue.updated_at + SETTLE_MS;
      const here = { ...repository, api: repository.api.with({ remembered }) };
      const isPull = placeOf(issue.html_url)?.isPull;
      const submitted = (isPull && (await unlessDenied(submittedReviews(here, issue.number, since), 404))) || [];
      const reviews: Written[] = [];
      for (const review of submitted.filter(({ id }) => !reviewsRead.has(id))) {
        reviews.push(...(await wholeReview(here, issue.number, review)));
      }
      const done = () => {
        for (const { id } of submitted) reviewsRead.add(id);
        if (settled) this.#unsettled.delete(issue.number);
      };
      return { reviews, assignments: await assignmentsOf(here, issue, since), done };
    });
  }
}
