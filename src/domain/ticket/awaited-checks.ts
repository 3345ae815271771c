/** A Ticket that waits for checks where none run would never wake, and nobody would hear of its work. */
import { withNotice } from './inbox.js';
import { withPull, type TicketState } from './state.js';

/** How long CI gets to list a first check. */
const CHECKS_START_MS = 180_000;

export interface UnconfirmedChecks {
  pull: number;
  head: string;
  /** When to ask the Forge whether the head has any check. */
  dueAt: number;
}

/** A head whose checks the Ticket waits for while it owes people a word, and of which the Forge has not been asked. */
export function findUnconfirmedChecks(state: TicketState): UnconfirmedChecks | undefined {
  if (!state.awaitsChecks || state.jobs.length) return undefined;
  for (const { number, pushed, announced, checksSought, state: pullState } of state.pulls) {
    const head = pushed.at(-1);
    if (pullState === 'open' && head && head !== checksSought && (state.forPerson || !announced))
      return { pull: number, head, dueAt: state.activeAt + CHECKS_START_MS };
  }
  return undefined;
}

export function recordChecksSought(
  before: TicketState,
  { pull, head }: UnconfirmedChecks,
  found: boolean,
): TicketState {
  const state = withPull(before, pull, { checksSought: head });
  return found ? state : withNotice(state, 'noChecks', `#${pull}`);
}
