import type { TicketState } from './state.js';

/** A Ticket's claim to a slot. It is derived at each save, so the Tickets' rows are the whole queue. */
export interface SlotClaim {
  /** The Ticket has a slot. Otherwise it is queued. */
  held: boolean;
  /** Numbers the claim, so that a grant for an earlier one does not count. */
  queuing: number;
  since: number;
  /** A person's follow-up may take the extra slot. */
  followUp: boolean;
}

export interface Claimant extends SlotClaim {
  ticket: number;
  /** Null while the Ticket has no directory. */
  host: string | null;
  /** The Ticket has been granted a slot, and has yet to begin. */
  granted: boolean;
}

export interface Capacity {
  maxWorkers: number;
  /** Paused, or not set up. */
  closed: boolean;
  /** Some host can make another directory. */
  takesNew: boolean;
  /** Hosts that are there and cannot work, such as one whose token is refused. */
  unfitHosts: string[];
}

export function slotClaim({ stage, turn, jobs, inbox, steps, queuings, queuedAt }: TicketState): SlotClaim | null {
  // A turn's final post may wait long for its Source, and needs no slot for that.
  const held = stage === 'working' && (!turn?.ending || (turn.ending.status === 'waiting' && jobs.length > 0));
  if (!held && stage !== 'queued') return null;
  const followUp = !held && steps > 0 && inbox.some(({ kind, startedTurn }) => kind === 'person' && !startedTurn);
  return { held, queuing: queuings, since: queuedAt, followUp };
}

/** The Tickets to give a slot now: first come, first served, with one slot more for a person's follow-up. */
export function nextGrants(claimants: Claimant[], { maxWorkers, closed, takesNew, unfitHosts }: Capacity): Claimant[] {
  if (closed) return [];
  const queue = claimants
    .filter(({ held, granted, host }) => !held && !granted && (host ? !unfitHosts.includes(host) : takesNew))
    .sort((a, b) => a.since - b.since || a.ticket - b.ticket);
  const taken = claimants.filter(({ held, granted }) => held || granted).length;
  const grants: Claimant[] = [];
  for (const next of queue) if (taken + grants.length < maxWorkers + Number(next.followUp)) grants.push(next);
  return grants;
}
