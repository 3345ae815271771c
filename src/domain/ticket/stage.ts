import type { Limits } from '../settings/limits.js';
import type { ReportStatus } from '../step.js';
import { DAY_MS } from '../time.js';
import { waking } from './inbox.js';
import type { Outcome, PullState, Stage, TicketState } from './state.js';

export type FinalStatus = Exclude<ReportStatus, 'progress'>;

/** A guest that pushed nothing has no stake in the pull request. */
function holdsWork({ own, pushed }: PullState): boolean {
  return own || pushed.length > 0;
}

function openPulls(state: TicketState): PullState[] {
  return state.pulls.filter((pull) => pull.state === 'open' && holdsWork(pull));
}

function outcomeOf(pulls: PullState[]): Outcome {
  if (!pulls.length) return 'completed';
  return pulls.some(({ state }) => state === 'merged') ? 'merged' : 'closed';
}

export function waitingStage(state: TicketState): Stage {
  return openPulls(state).some(({ ready }) => ready) ? 'awaiting-review' : 'waiting';
}

/** Whether a Report's summary is posted, and with the links of which pull requests. */
export function postOf(state: TicketState, status: FinalStatus, asked: boolean): { links: number[] } | undefined {
  if (status === 'waiting' || (status === 'dropped' && !asked)) return undefined;
  if (status !== 'ready') return { links: [] };
  const links = state.pulls.filter(({ announced }) => !announced).map(({ number }) => number);
  return links.length || (state.forPerson && !state.turn?.replied) ? { links } : undefined;
}

/** The state after a turn's last Report, and the outcome if that ends the Ticket. */
export function endTurn(
  before: TicketState,
  status: FinalStatus,
  limits: Limits,
  now: number,
): { state: TicketState; outcome?: Outcome } {
  const pulls = before.pulls.map((pull) => ({
    ...pull,
    roundOpen: false,
    ...(status === 'ready' && { ready: true, announced: true }),
  }));
  const jobsUntil = before.jobs.length ? now + limits.backgroundSeconds * 1000 : null;
  // These speak of the turn that is over.
  const inbox = before.inbox.filter(
    (input) => input.kind !== 'notice' || !['noCall', 'repeating'].includes(input.notice),
  );
  const state = { ...before, pulls, jobsUntil, inbox, turn: null, activeAt: now };
  const at = (stage: Stage) => ({ state: { ...state, stage } });
  switch (status) {
    case 'waiting':
      return at(state.jobs.length ? 'working' : waitingStage(state));
    case 'question':
      return at('awaiting-answer');
    case 'ready':
      return openPulls(state).length
        ? at('awaiting-review')
        : { state, outcome: outcomeOf(state.pulls.filter(holdsWork)) };
    case 'dropped':
      return { state, outcome: 'dropped' };
    default:
      return at(status);
  }
}

export function hasOverdueJobs({ jobs, jobsUntil }: TicketState, now: number): boolean {
  return jobs.length > 0 && jobsUntil !== null && now >= jobsUntil;
}

export function idleUntil(state: TicketState, limits: Limits): number {
  return state.activeAt + limits.idleDays * DAY_MS;
}

/** How a Ticket with no turn running ends, if it does. A person who is waiting to be heard comes first. */
export function endingOf(state: TicketState, limits: Limits, now: number): Outcome | undefined {
  const causes = waking(state, limits);
  if (causes.some(({ kind }) => kind === 'person' || kind === 'retry')) return undefined;
  if (state.outcome) return state.outcome;
  // Work that a person asked for after a merge may wait for its jobs. Only a fresh close cuts that short.
  if (state.stage === 'working' && !state.inbox.some(({ kind }) => kind === 'closed' || kind === 'merged'))
    return undefined;
  if (state.pulls.length && state.pulls.every((pull) => pull.state !== 'open')) return outcomeOf(state.pulls);
  if (!state.pulls.length && state.issueClosed) return 'closed';
  return !causes.length && now >= idleUntil(state, limits) ? 'closed' : undefined;
}

/** The ended state, and the people's messages that it never read, which go back to Eval. A stop hands nothing back. */
export function end(state: TicketState, outcome: Outcome): { state: TicketState; unread: string[] } {
  const unread = state.inbox.filter(({ kind }) => kind === 'person').map(({ id }) => id);
  const inbox = state.inbox.filter(({ kind }) => ['context', 'note', 'merged', 'closed', 'reopened'].includes(kind));
  const ended: TicketState = { ...state, stage: 'ended', outcome, turn: null, jobs: [], jobsUntil: null, inbox };
  return { state: ended, unread: outcome === 'stopped' ? [] : unread };
}
