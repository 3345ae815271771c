import { condition, continueAsNew, setHandler } from '@temporalio/workflow';
import { inBackground, retryForever, store } from './activities.js';
import { acknowledge, EvalRunner } from './eval.js';
import { isHistoryLong } from './history.js';
import { newsSignal, settingsSignal } from './messages.js';

/** The pause after a lane could route nothing, as when its Source is down. A new Trigger ends it. */
const OUTAGE_PAUSE = '5s';

/**
 * Sends each Trigger to the Tickets that subscribe to it, or through the gate to Eval. It runs for ever. Its work is
 * rows in the store, so any run takes up what the last one left.
 */
export async function router(): Promise<never> {
  let mayHaveWork = true;
  let signalCount = 0;
  let settingsChanged = true;
  // A lane is one Source's Triggers, or all the stops. No lane waits for another.
  const busyLanes = new Set<string>();
  const evals = new EvalRunner(() => void (mayHaveWork = true));

  async function watchPolicy(): Promise<void> {
    for (;;) {
      await condition(() => settingsChanged);
      settingsChanged = false;
      evals.policyVersion = await store.readPolicyVersion();
      await retryForever('Tell Tickets of the Policy').announcePolicy();
    }
  }

  async function routeLane(lane: string): Promise<void> {
    busyLanes.add(lane);
    const signalsBefore = signalCount;
    const { resumes: toAcknowledge, routed: madeProgress } = await retryForever(
      `Route new Triggers: ${lane}`,
    ).routeLane(lane);
    if (toAcknowledge.length) inBackground(acknowledge(toAcknowledge));
    if (!madeProgress) await condition(() => signalCount !== signalsBefore, OUTAGE_PAUSE);
    busyLanes.delete(lane);
    mayHaveWork = true;
  }

  setHandler(newsSignal, () => {
    signalCount++;
    mayHaveWork = true;
  });
  setHandler(settingsSignal, () => void (settingsChanged = true));
  evals.policyVersion = await store.readPolicyVersion();
  inBackground(watchPolicy());

  while (!isHistoryLong('singleton')) {
    mayHaveWork = false;
    const work = await store.readRouterWork(evals.keys());
    for (const open of work.evals) inBackground(evals.run(open));
    for (const lane of work.lanes) if (!busyLanes.has(lane)) inBackground(routeLane(lane));
    await condition(() => mayHaveWork || isHistoryLong('singleton'));
  }
  return continueAsNew<typeof router>();
}
