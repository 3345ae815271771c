import type { Notice } from '../step.js';

export const STAGES = [
  'queued',
  'working',
  'waiting',
  'awaiting-answer',
  'awaiting-review',
  'blocked',
  'failed',
  'ended',
] as const;
export type Stage = (typeof STAGES)[number];
export const LIVE_STAGES = STAGES.filter((stage) => stage !== 'ended');

export const OUTCOMES = ['completed', 'merged', 'closed', 'dropped', 'stopped'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** How a Ticket stands to a Thread: its own, a pull request that it did not open, or one that it only follows. */
export type Role = 'own' | 'guest' | 'context';

/** What an event means to one Ticket. For those that come from a Trigger, `id` is the Trigger's. */
export type Input = {
  id: string;
  /** It has begun a turn. If that turn fails before reading it, it does not begin another. */
  spent?: true;
} & (
  | { kind: 'request' | 'retry' | 'note' | 'job' }
  | { kind: 'person'; thread: string }
  | { kind: 'context'; trusted: boolean }
  | { kind: 'notice'; notice: Notice }
  /** Automated review. */
  | { kind: 'review'; pull: number; review: string }
  /** A failed check or a conflict; and every check having passed. */
  | { kind: 'failure' | 'success'; pull: number; head: string }
  /** Without `pull`, it is the issue that the Ticket came from. */
  | { kind: 'closed' | 'merged' | 'reopened'; pull?: number }
);

export interface PullState {
  number: number;
  branch: string;
  /** The Ticket opened it. Otherwise it is a guest there. */
  own: boolean;
  state: 'open' | 'closed' | 'merged';
  /** The Executor has reported it ready. */
  ready: boolean;
  /** People have been given its link. */
  announced: boolean;
  /** The latest heads that the Ticket pushed, oldest first, and those that its pushes replaced. */
  pushed: string[];
  replaced: string[];
  reviewRounds: number;
  roundOpen: boolean;
  /** The reviews that belong to a counted round. */
  reviews: string[];
  capTold: boolean;
}

export interface Turn {
  /** The directory is ready and the mirror fresh. */
  prepared: boolean;
  steps: number;
  workedMs: number;
  /** The Executor has replied since it last read a person's message. */
  replied: boolean;
  /** Answers in a row without a tool call. */
  silences: number;
  /** The latest calls' fingerprints, each with how often it has come since the last new one. */
  repeats: [fingerprint: string, count: number][];
}

/** All that a Ticket's workflow remembers. It is carried over continue-as-new, and saved for a resume. */
export interface TicketState {
  id: number;
  stage: Stage;
  outcome: Outcome | null;
  /** The task queue of the host that has its directory. */
  host: string | null;
  /** How often it has queued, taken a step and posted. These number the keys of its effects. */
  queuings: number;
  steps: number;
  posts: number;
  turn: Turn | null;
  /** A person began this turn or was heard in it, so its result is theirs to hear. */
  forPerson: boolean;
  /** The latest person's message that the Executor has read: where answers go. Unset: the request. */
  replyTo: { id: string; thread: string } | null;
  inbox: Input[];
  /** The latest Triggers received, since a signal can come twice. */
  seen: string[];
  pulls: PullState[];
  issueClosed: boolean;
  /** The failed heads since the count was last reset, and a later head that has passed. */
  ci: { heads: string[]; passed: string | null; capTold: boolean };
  /** Background jobs, and when they are killed if no turn has begun by then. */
  jobs: string[];
  jobsUntil: number | null;
  /** What the product said, if it ended the last turn in place of a Report. */
  halt?: string;
  /** When it last did or heard something. */
  activeAt: number;
}

export function newTicketState(id: number, now: number): TicketState {
  return {
    id,
    stage: 'queued',
    outcome: null,
    host: null,
    queuings: 0,
    steps: 0,
    posts: 0,
    turn: null,
    forPerson: true,
    replyTo: null,
    inbox: [{ id: 'request', kind: 'request' }],
    seen: [],
    pulls: [],
    issueClosed: false,
    ci: { heads: [], passed: null, capTold: false },
    jobs: [],
    jobsUntil: null,
    activeAt: now,
  };
}

export function newPull(pull: Pick<PullState, 'number' | 'branch' | 'own'>): PullState {
  const review = { reviewRounds: 0, roundOpen: false, reviews: [], capTold: false };
  return { ...pull, state: 'open', ready: false, announced: !pull.own, pushed: [], replaced: [], ...review };
}

export function pullOf(state: TicketState, number: number | undefined): PullState | undefined {
  return state.pulls.find((pull) => pull.number === number);
}

export function withPull(state: TicketState, number: number, change: Partial<PullState>): TicketState {
  return { ...state, pulls: state.pulls.map((pull) => (pull.number === number ? { ...pull, ...change } : pull)) };
}
