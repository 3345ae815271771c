import { quote } from '../text/excerpt.js';
import { cut } from '../text/shorten.js';
import { formatCost } from '../usage/cost.js';
import type { TicketRecord } from './record.js';
import type { Outcome, Stage, TicketState } from './state.js';
import type { StatusContent } from './status.js';

const SUMMARY_CHARACTERS = 10_000;

const HEADLINES: Record<Exclude<Stage, 'ended'> | Outcome, string> = {
  queued: 'Queued',
  working: 'Working',
  waiting: 'Waiting',
  'awaiting-answer': 'Waiting for an answer',
  'awaiting-review': 'Waiting for review',
  blocked: 'Blocked',
  failed: 'Failed',
  completed: 'Done',
  merged: 'Merged',
  closed: 'Closed',
  dropped: 'Dropped',
  stopped: 'Stopped',
};

function formatHeadline({ stage, outcome }: TicketState): string {
  return HEADLINES[stage === 'ended' ? (outcome ?? 'closed') : stage];
}

function formatDuration(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return `${Math.max(0, Math.round(ms / 1000))} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function listOwnPulls({ pulls }: TicketState): TicketState['pulls'] {
  return pulls.filter(({ own }) => own);
}

export function describeStatus({ state, usage }: TicketRecord, now: number): StatusContent {
  const { steps, turn, pastTurnsMs, summaries } = state;
  const time = formatDuration(pastTurnsMs + (turn ? now - turn.startedAt : 0));
  const pulls = listOwnPulls(state).map((pull) => [pull.number, pull.state]);
  return {
    news: JSON.stringify([formatHeadline(state), pulls, summaries.at(-1)?.call]),
    counts: `${steps} ${steps === 1 ? 'step' : 'steps'} · ${time} of work · cost ${formatCost(usage.cost)}`,
  };
}

/** An edit that adds a mention notifies that person. An invisible word joiner after the `@` prevents it. */
function withoutMentions(text: string): string {
  return text.replace(/(?<![a-z\d`])@(?=[a-z\d])/gi, '@\u2060');
}

/** Each summary is a quotation of its own, so that a code fence left open in one cannot swallow the next. */
export function formatStatus(
  state: TicketState,
  { counts }: StatusContent,
  summaries: string[],
  pullUrl: (number: number) => string,
): string {
  const pulls = listOwnPulls(state).map((pull) => `- ${pullUrl(pull.number)} (${pull.state})`);
  const quoted = summaries.map((summary) => quote(withoutMentions(cut(summary, SUMMARY_CHARACTERS))));
  return [`**${formatHeadline(state)}** · ${counts}`, pulls.join('\n'), ...quoted].filter(Boolean).join('\n\n');
}
