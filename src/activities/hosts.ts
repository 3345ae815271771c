import { RetryableError } from '../domain/errors.js';
import type { Store } from '../store/store.js';
import type { Dependencies } from './dependencies.js';

/** Hosts report every few seconds, so one that is this quiet is given no new Ticket. */
const QUIET_SECONDS = 20;

export interface HostActivities {
  /** The host with the least work. */
  chooseHost(): Promise<string>;
  isHostLost(host: string): Promise<boolean>;
}

/** Of the hosts that have just reported: those that take new Tickets, and those that can work on none. */
export async function listHosts(store: Store, taskQueue: string): Promise<{ open: string[]; unfit: string[] }> {
  const [hosts, draining] = await Promise.all([store.status.hosts(QUIET_SECONDS), store.status.draining()]);
  const unfit = hosts.filter(({ access, code }) => access !== null || code !== taskQueue).map(({ queue }) => queue);
  const open = hosts.filter(
    ({ queue, sandbox, disk }) => !sandbox && !disk && ![...draining, ...unfit].includes(queue),
  );
  return { open: open.map(({ queue }) => queue), unfit };
}

export function hostActivities({ services: { store }, taskQueue }: Dependencies): HostActivities {
  return {
    async chooseHost() {
      const { open } = await listHosts(store, taskQueue);
      // Tickets that start together see the same loads, so ties are broken by chance.
      const loads = await Promise.all(
        open.map(async (host) => ({ host, load: (await store.tickets.count('working', host)) + Math.random() })),
      );
      const [least] = loads.sort((a, b) => a.load - b.load);
      if (!least) throw new RetryableError('No host can take a Ticket just now.');
      return least.host;
    },

    async isHostLost(host) {
      const { hostLostSeconds } = await store.settings.get('executor');
      // After a long stop of the cluster or its database every host has been silent, and may be only moments behind.
      if (Date.now() - ((await store.status.leader())?.since ?? Date.now()) < hostLostSeconds * 1000) return false;
      return !(await store.status.hosts(hostLostSeconds)).some(({ queue }) => queue === host);
    },
  };
}
