import type { TicketInfo } from '../../activities/tickets.js';
import { describePostThread } from '../../domain/ticket/outbox.js';
import type { PendingPost, TicketState } from '../../domain/ticket/state.js';
import { logFailure, inBackground, retryForever, TIME_LIMIT } from '../activities.js';
import { onHost } from '../host.js';

/** Watches a Ticket's jobs and sends its posts beside its loop. It only collects results, which the loop applies. */
export class BackgroundWork {
  readonly endedJobs: string[] = [];
  readonly posted: { key: string; refusal?: string }[] = [];
  /** The ids of the jobs that this run watches, and the keys of the posts that it sends. */
  readonly #started = new Set<string>();
  /** Posts to one Thread go out in order, and wait for no other Thread's. */
  readonly #lastPost = new Map<string, Promise<void>>();

  constructor(private readonly info: TicketInfo) {}

  hasResults(): boolean {
    return this.endedJobs.length + this.posted.length > 0;
  }

  start({ id, host, jobs, outbox }: TicketState): void {
    const isNew = (name: string) => !this.#started.has(name) && !!this.#started.add(name);
    if (host) for (const job of jobs.filter(isNew)) inBackground(this.#watch(id, host, job));
    for (const post of outbox.filter(({ key }) => isNew(key))) {
      const thread = describePostThread(post, this.info);
      const sent = this.#send(id, post, thread, this.#lastPost.get(thread));
      this.#lastPost.set(thread, sent);
      inBackground(sent);
    }
  }

  /** A job that cannot be watched counts as ended too: the Executor is then told that it was lost. */
  async #watch(ticket: number, host: string, job: string): Promise<void> {
    await logFailure(onHost(host, `Wait for job ${job}`, (on) => on.awaitJob(ticket, job), TIME_LIMIT.watch));
    this.endedJobs.push(job);
  }

  async #send(ticket: number, post: PendingPost, thread: string, previous: Promise<void> | undefined): Promise<void> {
    await previous;
    const { refusal } = await retryForever(`Post on ${thread}`).sendPost(ticket, post);
    this.posted.push({ key: post.key, refusal });
  }
}
