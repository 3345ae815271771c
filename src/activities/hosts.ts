import { RetryableError } from '../domain/errors.js';
import type { Store } from '../store/store.js';

export function createHostActivities(store: Store, taskQueue: string) {
  return {
    /** The open host with the fewest working Tickets. */
    async chooseHost(): Promise<string> {
      const { open } = await store.status.classifyHosts(taskQueue);
      // Tickets that start together see the same loads, so ties are broken by chance.
      const loads = await Promise.all(
        open.map(async (host) => ({ host, load: (await store.tickets.count('working', host)) + Math.random() })),
      );
      const [least] = loads.sort((a, b) => a.load - b.load);
      if (!least) throw new RetryableError('No host can take a Ticket just now.');
      return least.host;
    },

    async isHostLost(host: string): Promise<boolean> {
      const { hostLostSeconds } = await store.settings.get('executor');
      // After the whole cluster was down, every host looks silent. Give them the full time to report again.
      if (Date.now() - ((await store.install.get('leader'))?.since ?? Date.now()) < hostLostSeconds * 1000)
        return false;
      return !(await store.status.hosts(hostLostSeconds)).some(({ queue }) => queue === host);
    },
  };
}
