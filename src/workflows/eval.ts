import { CancellationScope, condition, sleep } from '@temporalio/workflow';
import type { Candidate, DecisionActions } from '../domain/eval/decision.js';
import { threadLabel } from '../domain/trigger/thread.js';
import { logFailure, inBackground, retryForever, activities, TIME_LIMIT } from './activities.js';

const WAITING = 'My model’s provider is not answering. I have your request, and will take it up when it does.';

/** 👀 comes before any model call, but a Source that is down must not hold up the Eval. */
export function acknowledge(triggers: string[], evalKey?: string): Promise<void> {
  return logFailure(activities('React with 👀', { scheduleToCloseTimeout: '10s' }).acknowledge(triggers, evalKey));
}

export async function answer({ key, thread, triggers }: Candidate, line: string, interim = false): Promise<void> {
  await logFailure(activities(`Post on ${threadLabel(thread)}`).answer(key, triggers.at(-1) ?? '', line, interim));
}

/** The router model's part. Someone who asked for work is told, once, of an outage that lasts. */
async function assess(candidate: Candidate): Promise<void> {
  const model = retryForever(`Eval of ${threadLabel(candidate.thread)}`, TIME_LIMIT.long);
  const asked = candidate.purpose === 'start' && candidate.strength === 'explicit' && !candidate.automatic;
  const outage = await model.evaluate(candidate, { reportOutage: asked });
  if (!outage) return;
  inBackground(answer({ ...candidate, key: `outage:${candidate.key}` }, WAITING, true));
  await sleep(outage.waitMs, { summary: 'Wait for the model’s provider' });
  await model.evaluate(candidate, { reportOutage: false });
}

/** Says whether it came to its end. It is given up as soon as the Policy changes. */
async function assessUnder(policyVersion: () => number, candidate: Candidate): Promise<boolean> {
  const version = policyVersion();
  const scope = new CancellationScope();
  try {
    return await scope.run(() =>
      Promise.race([
        assess(candidate).then(() => true),
        condition(() => policyVersion() !== version).then(() => false),
      ]),
    );
  } finally {
    scope.cancel();
  }
}

/** One Eval, from the router model to the Decision and what follows from it. */
export async function evaluate(
  candidate: Candidate,
  policyVersion: () => number,
  isDecided: boolean,
): Promise<DecisionActions> {
  const decide = () => retryForever(`Decision on ${threadLabel(candidate.thread)}`).decide(candidate);
  let conclusion = isDecided ? await decide() : undefined;
  while (!conclusion) if (await assessUnder(policyVersion, candidate)) conclusion = await decide();
  const { deliver, stop } = conclusion;
  if (deliver) await retryForever(`Give it to Ticket ${deliver.ticket}`).carryOut(conclusion);
  if (stop.length) await retryForever(`Stop Ticket ${stop.join(', ')}`).carryOut(conclusion);
  return conclusion;
}
