/** The rules of the status comment: where it goes, when it appears, and when it is written again. */
import type { CallRef } from '../executor/step.js';
import type { Limits } from '../settings/limits.js';
import type { TicketState } from './state.js';

const SUMMARIES_KEPT = 5;
const MIN_WRITE_GAP_MS = 10_000;
/** Steps, time and cost change all the time. Forges limit writes by the hour, so those alone are written more rarely. */
const COUNTS_WRITE_GAP_MS = 60_000;

/** What a status comment says, in a form that can be compared. */
export interface StatusContent {
  /** Stands for the stage, the pull requests and the summaries. */
  news: string;
  counts: string;
}

/** One status comment, as it was last written. */
export interface ShownStatus {
  /** Missing until the comment is known to exist. */
  messageId?: string;
  /** When the last write began. */
  writtenAt: number;
  /** Missing while that write has not succeeded. */
  content?: StatusContent;
  /** A person has edited or deleted the comment, so it is left alone. */
  takenOver?: true;
}

/** The Thread on which people look for the work now: where a person waits for an answer. Null: the Ticket's own. */
export function watchedThread({ forPerson, replyTo }: TicketState): string | null {
  return (forPerson && replyTo?.thread) || null;
}

export function withSummary(state: TicketState, call: CallRef): TicketState {
  return { ...state, summaries: [...state.summaries, { call, thread: watchedThread(state) }].slice(-SUMMARIES_KEPT) };
}

/** The Threads that should have a status comment by now. Null stands for the Ticket's own. */
export function listStatusThreads(state: TicketState, limits: Limits, now: number): (string | null)[] {
  const { turn, summaries, outcome } = state;
  if (outcome === 'stopped') return [];
  const isLongTurn = turn && !turn.ending && now - turn.startedAt >= limits.statusAfterSeconds * 1000;
  return [...summaries.map(({ thread }) => thread), ...(isLongTurn ? [watchedThread(state)] : [])];
}

export function decideStatusWrite(
  shown: ShownStatus | undefined,
  content: StatusContent,
  { turn }: TicketState,
  now: number,
): 'now' | 'later' | 'never' {
  if (!shown) return 'now';
  const hasNews = shown.content?.news !== content.news;
  if (shown.takenOver || (!hasNews && shown.content?.counts === content.counts)) return 'never';
  return now - shown.writtenAt >= (hasNews || !turn ? MIN_WRITE_GAP_MS : COUNTS_WRITE_GAP_MS) ? 'now' : 'later';
}
