export interface SlotRequest {
  ticket: number;
  /** Tells this request's grant from an earlier one's. */
  key: string;
  /** A person's follow-up may take the extra slot. */
  followUp: boolean;
  /** The Ticket has no directory yet. */
  isNew: boolean;
}

export interface Slots {
  queue: SlotRequest[];
  holders: { ticket: number; key: string; extra: boolean }[];
}

export interface Capacity {
  maxWorkers: number;
  /** Paused, or not set up. */
  closed: boolean;
  /** Some host has the disk for another directory. */
  takesNew: boolean;
}

/** A Ticket that asks again keeps its place. A holder's new request gives up its slot. */
export function requested({ queue, holders }: Slots, request: SlotRequest): Slots {
  if (holders.some(({ key }) => key === request.key)) return { queue, holders };
  const isSame = ({ ticket }: { ticket: number }) => ticket === request.ticket;
  return {
    queue: queue.some(isSame) ? queue.map((waiting) => (isSame(waiting) ? request : waiting)) : [...queue, request],
    holders: holders.filter((holder) => !isSame(holder)),
  };
}

export function released({ queue, holders }: Slots, ticket: number): Slots {
  const isOther = (entry: { ticket: number }) => entry.ticket !== ticket;
  return { queue: queue.filter(isOther), holders: holders.filter(isOther) };
}

/** The next Ticket to get a slot: first come, first served, and one extra slot for a person's follow-up. */
export function grant(slots: Slots, capacity: Capacity): { slots: Slots; to: SlotRequest } | undefined {
  if (capacity.closed) return undefined;
  const extra = slots.holders.filter((holder) => !holder.extra).length >= capacity.maxWorkers;
  if (extra && slots.holders.some((holder) => holder.extra)) return undefined;
  const to = slots.queue.find(({ followUp, isNew }) => (followUp || !extra) && (capacity.takesNew || !isNew));
  if (!to) return undefined;
  const queue = slots.queue.filter((request) => request !== to);
  return { slots: { queue, holders: [...slots.holders, { ticket: to.ticket, key: to.key, extra }] }, to };
}
