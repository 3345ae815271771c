import type { FeedStatus, Health, SetupProblem } from '../domain/operations/health.js';
import type { MarkQueries } from './marks.js';

/** What a host that runs Tickets says of itself every few seconds. */
export interface HostStatus {
  /** Its name, which its Tickets store. */
  queue: string;
  /** The task queue of the workflow code that it was built with. */
  code?: string;
  /** Why it cannot reach the repositories, such as a refused token. Null if it can, and unset until it has tried. */
  access?: SetupProblem | null;
  sandbox: SetupProblem | null;
  /** Why it takes no new Ticket, if too little disk is left. */
  disk: string | null;
}

/** The workflow code that Tickets are to run on. A process that has it says so every few seconds. */
export interface CodeInCharge {
  taskQueue: string;
  /** When that was last said, and since when it has been said without a gap. */
  at: number;
  since: number;
}

export interface WaitingPost {
  thread: string;
  why: string;
  /** With no further attempt by then, nobody is trying any more. */
  until: number;
}

/** How the install is doing, as every host sees it. */
export class StatusQueries {
  constructor(private readonly marks: MarkQueries) {}

  async isPaused(): Promise<boolean> {
    return (await this.marks.get<boolean>('paused')) ?? false;
  }

  setPaused(paused: boolean): Promise<void> {
    return this.marks.set('paused', paused);
  }

  /** Null when all is set up, and undefined before the first check. */
  setupProblem(): Promise<SetupProblem | null | undefined> {
    return this.marks.get('setup');
  }

  setSetupProblem(problem: SetupProblem | null): Promise<void> {
    return this.marks.set('setup', problem);
  }

  health(part: string): Promise<Health | undefined> {
    return this.marks.get(`health:${part}`);
  }

  /** Cheap to call at every step: it writes only a change. */
  async setHealth(part: string, health: Health): Promise<void> {
    if (JSON.stringify(await this.health(part)) !== JSON.stringify(health))
      await this.marks.set(`health:${part}`, health);
  }

  code(): Promise<CodeInCharge | undefined> {
    return this.marks.get('code');
  }

  setCode(code: CodeInCharge): Promise<void> {
    return this.marks.set('code', code);
  }

  /** The posts whose last attempt met an outage, and whose next is still to come. */
  async waitingPosts(): Promise<WaitingPost[]> {
    const marks = await this.marks.under<WaitingPost>('waiting-post:');
    return marks.map(({ value }) => value).filter(({ until }) => until > Date.now());
  }

  setWaitingPost(key: string, post: WaitingPost | null): Promise<void> {
    return post ? this.marks.set(`waiting-post:${key}`, post) : this.marks.delete(`waiting-post:${key}`);
  }

  feeds(): Promise<FeedStatus[]> {
    return this.marks.under<FeedStatus>('feed:').then((marks) => marks.map(({ value }) => value));
  }

  setFeed(status: FeedStatus): Promise<void> {
    return this.marks.set(`feed:${status.source}:${status.feed}`, status);
  }

  /** The hosts that have reported in the last `seconds`. */
  async hosts(seconds = Infinity): Promise<(HostStatus & { seenAt: string })[]> {
    return (await this.marks.under<HostStatus>('host:'))
      .map(({ value, updatedAt }) => ({ ...value, seenAt: updatedAt }))
      .filter(({ seenAt }) => Date.now() - Date.parse(seenAt) < seconds * 1000);
  }

  /** The hosts that are about to stop. `superagent drain` says so again for as long as it waits. */
  async draining(): Promise<string[]> {
    const marks = await this.marks.under<number>('drain:');
    return marks.filter(({ value: until }) => until > Date.now()).map(({ name }) => name);
  }

  drain(queue: string, ms: number): Promise<void> {
    return this.marks.set(`drain:${queue}`, Date.now() + ms);
  }

  setHost(status: HostStatus): Promise<void> {
    return this.marks.set(`host:${status.queue}`, status);
  }
}
