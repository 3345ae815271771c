import { RetryableError } from '../domain/errors.js';
import type { Dependencies } from './dependencies.js';

export interface HostActivities {
  /** The host with the least work. */
  chooseHost(): Promise<string>;
  isHostLost(host: string): Promise<boolean>;
}

export function hostActivities({ services: { store }, taskQueue }: Dependencies): HostActivities {
  return {
    async chooseHost() {
      const { open } = await store.status.classifyHosts(taskQueue);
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
