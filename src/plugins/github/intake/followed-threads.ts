import { unlessDenied } from '../client/errors.js';
import { type Repository, withEtags } from '../client/github-client.js';
import type { EtagCache } from '../client/repository-api.js';
import { listSubmittedReviews, readReviews } from '../messages/reviews.js';
import { issueNumber } from '../thread.js';
import type { Run } from './actions-runs.js';
import { findNewTriggers, storeTriggers } from './new-triggers.js';
import { NO_ACTIVITY, PollBudget, type Activity } from './poll-budget.js';
import { readThread } from './thread-state.js';

interface Watch extends Activity {
  number: number;
  /** Only an open pull request can change without the list of issues showing it. */
  isOpenPull: boolean;
  /** Earlier reviews were read from the list of issues, or are older than the first start. */
  reviewsSince: number;
  head?: string;
  fingerprint?: string;
  /** Ids of the reviews and Triggers that the last poll stored. */
  stored: Set<string>;
  etags: EtagCache;
}

/** The Threads of one repository that Tickets follow: their state, checks, conflicts and reviews. */
export class FollowedThreads {
  #watches = new Map<number, Watch>();
  readonly #budget = new PollBudget();

  /** Loads the Threads that Tickets follow now. `since` is how far the repository-wide lists have been read. */
  async refresh({ intake, name }: Pick<Repository, 'intake' | 'name'>, since: number): Promise<void> {
    const watches = new Map<number, Watch>();
    for (const { thread, activeAt } of await intake.followed(name)) {
      const number = issueNumber(thread);
      if (!number) continue;
      const watch = watches.get(number) ?? this.#watches.get(number) ?? newWatch(number, since);
      watch.activeAt = Math.max(watch.activeAt, Date.parse(activeAt) || 0);
      watches.set(number, watch);
    }
    this.#watches = watches;
  }

  markChanged(number: number): void {
    const watch = this.#watches.get(number);
    if (watch) Object.assign(watch, { changed: true, activeAt: Date.now() });
  }

  get hasOpenPulls(): boolean {
    return [...this.#watches.values()].some(({ isOpenPull }) => isOpenPull);
  }

  /** A run on a fork's commit names no pull request, so the head is compared too. */
  noteRuns(runs: Run[]): void {
    const heads = new Set<string | undefined>(runs.map(({ head_sha }) => head_sha));
    const numbers = new Set(runs.flatMap(({ pull_requests }) => pull_requests?.map((pull) => pull?.number) ?? []));
    for (const { number, head } of this.#watches.values())
      if (numbers.has(number) || heads.has(head)) this.markChanged(number);
  }

  /** One task for each Thread that is due to be polled. */
  dueTasks(repository: Repository, start: number, share: number): (() => Promise<void>)[] {
    const all = [...this.#watches.values()];
    const unchanged = all.filter(({ changed, isOpenPull }) => !changed && isOpenPull);
    const due = this.#budget.due(unchanged, Date.now(), share);
    return [...all.filter(({ changed }) => changed), ...due].map((watch) => async () => {
      watch.polledAt = Date.now();
      // A Thread that was deleted or moved away has nothing more to tell.
      const isOpenPull = await unlessDenied(pollOne(withEtags(repository, watch.etags), start, watch), 404, 410);
      Object.assign(watch, { changed: false, isOpenPull: isOpenPull ?? false });
    });
  }
}

function newWatch(number: number, reviewsSince: number): Watch {
  return { ...NO_ACTIVITY, number, isOpenPull: true, reviewsSince, stored: new Set(), etags: new Map() };
}

async function pollOne(repository: Repository, start: number, watch: Watch): Promise<boolean> {
  const { number, stored } = watch;
  const state = await readThread(repository, number);
  const reviews = state.isOpenPull ? await listSubmittedReviews(repository, number, watch.reviewsSince) : [];
  const unread = reviews.filter(({ id }) => !stored.has(String(id)));
  const messages = await findNewTriggers(repository, start, await readReviews(repository, number, unread));
  await storeTriggers(repository, [...messages, ...state.triggers.filter(({ id }) => !stored.has(id))]);
  await state.storeStateChange();

  if (watch.fingerprint && watch.fingerprint !== state.fingerprint) watch.activeAt = Date.now();
  watch.head = state.head;
  watch.fingerprint = state.fingerprint;
  watch.checksRunning = state.checksRunning;
  watch.stored = new Set([...reviews, ...state.triggers].map(({ id }) => String(id)));
  return state.isOpenPull;
}
