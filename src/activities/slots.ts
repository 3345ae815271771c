import { nextGrants, type Capacity } from '../domain/ticket/slots.js';
import type { Store } from '../store/store.js';
import type { Dependencies } from './dependencies.js';

export interface SlotActivities {
  /** Gives out the slots that are free, and tells each Ticket that has one and has not begun. */
  grantSlots(): Promise<{ working: number; queued: number }>;
  /** A Ticket has joined the queue or given up its slot. */
  notifySlots(): Promise<void>;
}

export async function readCapacity(store: Store, taskQueue: string): Promise<Capacity> {
  const { maxWorkers } = await store.settings.get('executor');
  const closed = (await store.status.isPaused()) || (await store.status.setupProblem()) !== null;
  const { open, unfit } = await store.status.classifyHosts(taskQueue);
  return { maxWorkers, closed, takesNew: open.length > 0, unfitHosts: unfit };
}

export function slotActivities({ services: { store }, control, taskQueue }: Dependencies): SlotActivities {
  return {
    async grantSlots() {
      const claimants = await store.checkpoints.claimants();
      const waits = claimants.some(({ held, granted }) => !held && !granted);
      const grants = waits ? nextGrants(claimants, await readCapacity(store, taskQueue)) : [];
      for (const claimant of grants) await store.checkpoints.grant(claimant);
      const granted = [...claimants.filter((claimant) => claimant.granted), ...grants];
      await Promise.all(granted.map(({ ticket }) => control.offerSlot(ticket)));
      const working = granted.length + claimants.filter(({ held }) => held).length;
      return { working, queued: claimants.length - working };
    },

    notifySlots: () => control.notifySlots(),
  };
}
