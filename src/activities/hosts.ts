import { Outage } from '../domain/failure.js';
import type { Capacity } from '../domain/slots.js';
import type { HostStatus } from '../store/status.js';
import type { Dependencies } from './dependencies.js';

/** Hosts report every few seconds, so one that is this quiet is given no new Ticket. */
const QUIET_SECONDS = 20;

export interface HostActivities {
  readCapacity(): Promise<Capacity>;
  /** The task queue of the host with the least work. */
  chooseHost(): Promise<string>;
  isHostLost(queue: string): Promise<boolean>;
  /** Starts the slots workflow again, should someone have terminated it. */
  restartSlots(): Promise<void>;
}

export function hostActivities({ parts: { store }, control }: Dependencies): HostActivities {
  async function usable(): Promise<HostStatus[]> {
    const [hosts, draining] = await Promise.all([store.status.hosts(QUIET_SECONDS), store.status.draining()]);
    return hosts.filter(({ queue, sandbox, disk }) => !sandbox && !disk && !draining.includes(queue));
  }

  return {
    async readCapacity() {
      const { maxWorkers } = await store.settings.get('executor');
      const closed = (await store.status.isPaused()) || (await store.status.setupProblem()) !== null;
      return { maxWorkers, closed, takesNew: (await usable()).length > 0 };
    },

    async chooseHost() {
      const loads = await Promise.all(
        (await usable()).map(async ({ queue }) => ({ queue, load: await store.tickets.count('working', queue) })),
      );
      // Tickets that start together see the same loads, so ties are broken by chance.
      const [least] = loads
        .map((host) => ({ ...host, load: host.load + Math.random() }))
        .sort((a, b) => a.load - b.load);
      if (!least) throw new Outage('No host can take a Ticket just now.');
      return least.queue;
    },

    async isHostLost(queue) {
      const { hostLostSeconds } = await store.settings.get('executor');
      // After a long stop of the whole cluster every host has been silent, and may be only moments behind.
      if (process.uptime() < hostLostSeconds) return false;
      return !(await store.status.hosts(hostLostSeconds)).some((host) => host.queue === queue);
    },

    restartSlots: () => control.settingsChanged(),
  };
}
