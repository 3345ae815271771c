import type { Limits } from '../settings/limits.js';
import { withPost } from './outbox.js';
import { findPull, withPull, type Input, type TicketState } from './state.js';

type Review = Extract<Input, { kind: 'review' }>;
type Result = Extract<Input, { head: string }>;

export const NO_FAILURES: TicketState['ci'] = { heads: [], passed: null, capAnnounced: false };

/** Whether an automated review or a failed check is outdated, over its cap, or to be acted on. */
export type Allowance = 'stale' | 'capped' | 'allowed';

export function reviewAllowance(state: TicketState, { pull: number, review }: Review, limits: Limits): Allowance {
  const pull = findPull(state, number);
  if (pull?.state !== 'open') return 'stale';
  return pull.roundOpen || pull.reviews.includes(review) || pull.reviewRounds < limits.reviewRounds
    ? 'allowed'
    : 'capped';
}

/** Counts an automated review that the Executor reads. It opens a round, unless one is open or the review was counted. */
export function countReview(state: TicketState, { pull: number, review }: Review): TicketState {
  const pull = findPull(state, number);
  if (!pull || pull.reviews.includes(review)) return state;
  const reviewRounds = pull.reviewRounds + (pull.roundOpen ? 0 : 1);
  return withPull(state, number, { reviewRounds, roundOpen: true, reviews: [...pull.reviews, review].slice(-50) });
}

export function isAboutCurrentHead(state: TicketState, { pull: number, head }: Result): boolean {
  const pull = findPull(state, number);
  if (pull?.state !== 'open' || pull.replaced.includes(head)) return false;
  return pull.own || pull.pushed.includes(head) || pull.reran === head;
}

export function failureAllowance(state: TicketState, failure: Result, limits: Limits): Allowance {
  if (!isAboutCurrentHead(state, failure)) return 'stale';
  return state.ci.heads.includes(failure.head) || state.ci.heads.length < limits.ciRounds ? 'allowed' : 'capped';
}

/**
 * A commit that passed resets the count of CI fixes only once a later commit fails. A quick check can pass before a
 * slow one is even listed, and that must not allow another fix.
 */
export function recordCheckResult(state: TicketState, result: Result): TicketState {
  const { ci } = state;
  if (result.kind === 'success') return { ...state, ci: { ...ci, passed: result.head } };
  if (!ci.passed || !isAboutCurrentHead(state, result)) return state;
  return { ...state, ci: ci.passed === result.head ? { ...ci, passed: null } : NO_FAILURES };
}

export function countFailure(state: TicketState, { head }: Result): TicketState {
  return { ...state, ci: { ...state.ci, heads: [...new Set([...state.ci.heads, head])] } };
}

/** If a cap has just been reached, returns the state with a comment about that in its outbox. */
export function withCapPostIfDue(state: TicketState, limits: Limits): TicketState | undefined {
  for (const input of state.inbox) {
    const isReviewCapped = input.kind === 'review' && reviewAllowance(state, input, limits) === 'capped';
    if (isReviewCapped && !findPull(state, input.pull)?.capAnnounced) {
      const text = `I have reached the limit of ${limits.reviewRounds} automated review rounds, so a person should take over from here. I still answer people.`;
      return withPost(withPull(state, input.pull, { capAnnounced: true }), { say: text, to: input.pull });
    }
    if (input.kind === 'failure' && failureAllowance(state, input, limits) === 'capped' && !state.ci.capAnnounced) {
      const text = `I have reached the limit of ${limits.ciRounds} fixes in a row for failed checks and conflicts, so a person should take a look. Write here and I will try again.`;
      return withPost({ ...state, ci: { ...state.ci, capAnnounced: true } }, { say: text, to: input.pull });
    }
  }
  return undefined;
}
