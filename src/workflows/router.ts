import {
  condition,
  continueAsNew,
  isCancellation,
  setCurrentDetails,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { Candidate } from '../domain/decision.js';
import { holdsThread } from '../domain/eval/batch.js';
import { isCandidate, nextEvals } from '../domain/eval/queue.js';
import { insist, store } from './activities.js';
import { acknowledge, answer, evaluate } from './evaluate.js';
import { isHistoryLong } from './history.js';
import { evaluateSignal, newsSignal, settingsSignal } from './messages.js';

/** Past this, a new run begins even with Evals in flight. It takes them up again, and their keys keep that safe. */
const LONGEST_HISTORY = 10_000;

/** Sends each Trigger to the Tickets that subscribe to it, or through the gate to Eval. It runs for ever. */
export async function router(carried: Candidate[] = []): Promise<never> {
  const open = new Map<Candidate, 'acknowledging' | 'waiting' | 'running' | 'answering'>();
  const inPhase = (...phases: string[]) =>
    [...open].filter(([, phase]) => phases.includes(phase)).map(([candidate]) => candidate);
  let news = true;
  let settingsChanged = true;
  let policyVersion = 0;
  let reactions = 0;

  function alongside(work: () => Promise<void>): void {
    work().catch((error: unknown) => {
      if (!isCancellation(error)) throw error;
    });
  }

  function startEvals(): void {
    for (const candidate of nextEvals(inPhase('waiting'), inPhase('running'))) {
      open.set(candidate, 'running');
      alongside(async () => {
        const { line } = await evaluate(candidate, () => policyVersion);
        open.set(candidate, 'answering');
        news ||= holdsThread(candidate);
        startEvals();
        if (line) await answer(candidate, line);
        open.delete(candidate);
      });
    }
    setCurrentDetails(`${open.size} Evals open`);
  }

  function admit(candidate: Candidate): void {
    if ([...open.keys()].some(({ key }) => key === candidate.key)) return;
    open.set(candidate, 'acknowledging');
    alongside(async () => {
      // A stop does not wait even for its reaction.
      if (candidate.purpose === 'stop') react(candidate.triggers);
      else if (candidate.strength === 'explicit') await acknowledge(candidate.triggers);
      open.set(candidate, 'waiting');
      startEvals();
    });
  }

  function react(triggers: string[]): void {
    reactions++;
    alongside(() => acknowledge(triggers).finally(() => reactions--));
  }

  function shouldContinueAsNew(): boolean {
    return open.size + reactions === 0 ? isHistoryLong('standing') : workflowInfo().historyLength > LONGEST_HISTORY;
  }

  setHandler(newsSignal, () => void (news = true));
  setHandler(settingsSignal, () => void (settingsChanged = true));
  setHandler(evaluateSignal, (candidate) => {
    if (isCandidate(candidate)) admit(candidate);
  });
  carried.forEach(admit);

  while (!shouldContinueAsNew()) {
    if (settingsChanged) {
      settingsChanged = false;
      policyVersion = await insist('Read the Policy').announcePolicy();
    }
    if (news) {
      news = false;
      const held = inPhase('acknowledging', 'waiting', 'running').filter(holdsThread);
      const { candidates, resumes, toMark, more } = await insist('Route new Triggers').routeTriggers(
        held.map(({ thread }) => thread),
      );
      candidates.forEach(admit);
      if (resumes.length) react(resumes);
      if (toMark.length) await store.markRouted(toMark);
      news ||= more;
    }
    await condition(() => news || settingsChanged || shouldContinueAsNew());
  }
  // A new run looks for news and settings anyway, so only the open Evals need carrying.
  return continueAsNew<typeof router>([...open.keys()]);
}
