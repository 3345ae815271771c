import type { FeedStatus, Health, SetupProblem } from '../domain/health.js';
import type { MarkQueries } from './marks.js';

/** What a host that runs Tickets says of itself every few seconds. */
export interface HostStatus {
  /** Its task queue. */
  queue: string;
  sandbox: SetupProblem | null;
  /** Why it takes no new Ticket, if too little disk is left. */
  disk: string | null;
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
