import { condition, continueAsNew, setCurrentDetails, setHandler } from '@temporalio/workflow';
import type { Candidate, OpenEval } from '../domain/eval/decision.js';
import { blocksThread } from '../domain/eval/batch.js';
import { nextEvals } from '../domain/eval/queue.js';
import { inBackground, retryForever, store } from './activities.js';
import { acknowledge, answer, evaluate } from './eval.js';
import { isHistoryLong } from './history.js';
import { newsSignal, settingsSignal } from './messages.js';

/** How long Triggers that met an outage wait for the next try, unless there is news before. */
const OUTAGE_PAUSE = '5s';

/**
 * Sends each Trigger to the Tickets that subscribe to it, or through the gate to Eval. It runs for ever. Its work is
 * rows in the store, so any run takes up what the last one left.
 */
export async function router(): Promise<never> {
  const evals = new Map<Candidate, 'acknowledging' | 'waiting' | 'running' | 'answering'>();
  const inPhase = (wanted: string) =>
    [...evals].filter(([, phase]) => phase === wanted).map(([candidate]) => candidate);
  const busyLanes = new Set<string>();
  /** How often Triggers were announced. */
  let signals = 0;
  /** There is a reason to look in the store. */
  let news = true;
  let policyVersion = 0;
  let settingsChanged = true;

  async function followPolicy(): Promise<void> {
    for (;;) {
      await condition(() => settingsChanged);
      settingsChanged = false;
      policyVersion = await store.readPolicyVersion();
      await retryForever('Tell Tickets of the Policy').announcePolicy();
    }
  }

  async function route(lane: string): Promise<void> {
    busyLanes.add(lane);
    const before = signals;
    const { resumes, routed } = await retryForever(`Route new Triggers: ${lane}`).routeTriggers(lane);
    if (resumes.length) inBackground(acknowledge(resumes));
    if (!routed) await condition(() => signals !== before, OUTAGE_PAUSE);
    busyLanes.delete(lane);
    news = true;
  }

  function startEvals(): void {
    for (const candidate of nextEvals(inPhase('waiting'), inPhase('running'))) evals.set(candidate, 'running');
    setCurrentDetails(`${evals.size} Evals open`);
  }

  async function seeThrough({ candidate, phase }: OpenEval): Promise<void> {
    evals.set(candidate, 'acknowledging');
    if (phase === 'admitted' && candidate.strength === 'explicit') {
      const reaction = acknowledge(candidate.triggers, candidate.key);
      // A stop does not wait even for its reaction.
      if (candidate.purpose === 'stop') inBackground(reaction);
      else await reaction;
    }
    evals.set(candidate, 'waiting');
    startEvals();
    await condition(() => evals.get(candidate) === 'running');
    const { line, interim } = await evaluate(candidate, () => policyVersion, phase === 'decided');
    evals.set(candidate, 'answering');
    startEvals();
    news ||= blocksThread(candidate);
    if (line) await answer(candidate, line, interim);
    await store.closeEval(candidate.key);
    evals.delete(candidate);
    news = true;
  }

  setHandler(newsSignal, () => {
    signals++;
    news = true;
  });
  setHandler(settingsSignal, () => void (settingsChanged = true));
  policyVersion = await store.readPolicyVersion();
  inBackground(followPolicy());

  while (!isHistoryLong('standing')) {
    news = false;
    const work = await store.readRouterWork([...evals.keys()].map(({ key }) => key));
    for (const open of work.evals) inBackground(seeThrough(open));
    for (const lane of work.lanes) if (!busyLanes.has(lane)) inBackground(route(lane));
    await condition(() => news || isHistoryLong('standing'));
  }
  return continueAsNew<typeof router>();
}
