import { CancellationScope, condition } from '@temporalio/workflow';
import type { Candidate, Conclusion } from '../domain/decision.js';
import { threadLabel } from '../domain/thread.js';
import { ifPossible, insist, reasonOf, run } from './activities.js';

const ATTEMPTS = 3;

/** 👀 comes before any model call, but a Source that is down must not hold up the Eval. */
export function acknowledge(triggers: string[]): Promise<void> {
  return ifPossible(run('React with 👀', { scheduleToCloseTimeout: '10s' }).acknowledge(triggers));
}

/** The router model's part. It is given up as soon as the Policy changes. */
async function assess(candidate: Candidate, policyVersion: () => number): Promise<{ failure?: string } | undefined> {
  const version = policyVersion();
  const scope = new CancellationScope();
  const attempts = run(`Eval of ${threadLabel(candidate.thread)}`, { retry: { maximumAttempts: ATTEMPTS } });
  const assessed = scope
    .run(() => attempts.assess(candidate))
    .then(
      () => ({}),
      (error: unknown) => ({ failure: reasonOf(error) }),
    );
  try {
    return await Promise.race([
      assessed,
      scope.run(() => condition(() => policyVersion() !== version)).then(() => undefined),
    ]);
  } finally {
    scope.cancel();
  }
}

/** One Eval, from the router model to the Decision and what follows from it. */
export async function evaluate(candidate: Candidate, policyVersion: () => number): Promise<Conclusion> {
  let conclusion: Conclusion | undefined;
  while (!conclusion) {
    const result = await assess(candidate, policyVersion);
    if (result)
      conclusion = await insist(`Decision on ${threadLabel(candidate.thread)}`).decide(candidate, result.failure);
  }
  const { deliver, stop } = conclusion;
  if (deliver) await insist(`Give it to Ticket ${deliver.ticket}`).carryOut(conclusion);
  if (stop.length) await insist(`Stop Ticket ${stop.join(', ')}`).carryOut(conclusion);
  return conclusion;
}

export async function answer({ key, thread, triggers }: Candidate, line: string): Promise<void> {
  await ifPossible(run(`Post on ${threadLabel(thread)}`).answer(key, triggers.at(-1) ?? '', line));
}
