import type { FeedStatus, Health, SetupProblem } from '../domain/operations/health.js';
import type { KeyValueTables } from './store.js';

/** Hosts report every few seconds, so one that is this quiet is given no new Ticket. */
const HOST_QUIET_SECONDS = 20;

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
export interface Leader {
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

const REFUSED_HOSTS_SHOWN = 20;

/** How the install is doing. It is in the database so that every host sees the same. */
export class StatusQueries {
  constructor(private readonly tables: KeyValueTables) {}

  async isPaused(): Promise<boolean> {
    return (await this.tables.install.get('paused')) ?? false;
  }

  setPaused(paused: boolean): Promise<void> {
    return this.tables.install.set('paused', paused);
  }

  /** Null when all is set up, and undefined before the first check. */
  setupProblem(): Promise<SetupProblem | null | undefined> {
    return this.tables.install.get('setupProblem');
  }

  setSetupProblem(problem: SetupProblem | null): Promise<void> {
    return this.tables.install.set('setupProblem', problem);
  }

  modelHealth(): Promise<Health | undefined> {
    return this.tables.install.get('modelHealth');
  }

  /** Writes only a change, so it is cheap to call at every step. */
  async setModelHealth(health: Health): Promise<void> {
    if (JSON.stringify(await this.modelHealth()) !== JSON.stringify(health))
      await this.tables.install.set('modelHealth', health);
  }

  leader(): Promise<Leader | undefined> {
    return this.tables.install.get('leader');
  }

  setLeader(leader: Leader): Promise<void> {
    return this.tables.install.set('leader', leader);
  }

  /** The posts whose last attempt met an outage, and whose next attempt is still to come. */
  async waitingPosts(): Promise<WaitingPost[]> {
    return (await this.tables.waitingPosts.list()).map(({ value }) => value).filter(({ until }) => until > Date.now());
  }

  async feeds(): Promise<FeedStatus[]> {
    return (await this.tables.feeds.list()).map(({ value }) => value);
  }

  setFeed(status: FeedStatus): Promise<void> {
    return this.tables.feeds.set(`${status.source}:${status.feed}`, status);
  }

  /** The hosts that have reported in the last `seconds`. */
  async hosts(seconds = Infinity): Promise<(HostStatus & { seenAt: string })[]> {
    return (await this.tables.hosts.list())
      .map(({ value, updatedAt }) => ({ ...value, seenAt: updatedAt }))
      .filter(({ seenAt }) => Date.now() - Date.parse(seenAt) < seconds * 1000);
  }

  /** Of the hosts that have just reported: those that take new Tickets, and those that can work on none. */
  async classifyHosts(taskQueue: string): Promise<{ open: string[]; unfit: string[] }> {
    const [hosts, draining] = await Promise.all([this.hosts(HOST_QUIET_SECONDS), this.draining()]);
    const unfit = hosts.filter(({ access, code }) => access !== null || code !== taskQueue).map(({ queue }) => queue);
    const open = hosts.filter(
      ({ queue, sandbox, disk }) => !sandbox && !disk && ![...draining, ...unfit].includes(queue),
    );
    return { open: open.map(({ queue }) => queue), unfit };
  }

  setHost(status: HostStatus): Promise<void> {
    return this.tables.hosts.set(status.queue, status);
  }

  /** The hosts that are about to stop. `superagent drain` renews its row for as long as it waits. */
  async draining(): Promise<string[]> {
    return (await this.tables.drains.list()).filter(({ value: until }) => until > Date.now()).map(({ key }) => key);
  }

  drain(host: string, ms: number): Promise<void> {
    return this.tables.drains.set(host, Date.now() + ms);
  }

  /** The latest `host:port` entries that a Ticket's commands were refused, newest first. */
  async refusedHosts(ticket: number): Promise<{ host: string; at: string }[]> {
    const rows = await this.tables.refusedHosts.list(`${ticket}:`);
    const hosts = rows.map(({ key, updatedAt }) => ({ host: key.slice(`${ticket}:`.length), at: updatedAt }));
    return hosts.sort((a, b) => b.at.localeCompare(a.at)).slice(0, REFUSED_HOSTS_SHOWN);
  }

  addRefusedHost(ticket: number, entry: string): Promise<void> {
    return this.tables.refusedHosts.set(`${ticket}:${entry}`, true);
  }
}
