import { CancellationScope, condition, setCurrentDetails, sleep } from '@temporalio/workflow';
import { blocksThread, gathers } from '../domain/eval/batch.js';
import type { Candidate, DecisionActions, OpenEval } from '../domain/eval/decision.js';
import { nextEvals } from '../domain/eval/queue.js';
import { threadLabel } from '../domain/trigger/thread.js';
import { activities, inBackground, logFailure, retryForever, store, TIME_LIMIT } from './activities.js';

const OUTAGE_POST = 'My model’s provider is not answering. I have your request, and will take it up when it does.';

/** How long an unaddressed message waits for its sender's next one. */
const GATHERING_PAUSE = '3s';

/** Waits until the sender has paused, and gives the ids of all the messages that then share the Eval. */
async function gatherMessages(first: OpenEval): Promise<string[]> {
  let open = first;
  while (gathers(open)) {
    await sleep(GATHERING_PAUSE, { summary: 'Wait for the sender’s next message' });
    open = (await store.endGathering(open.candidate)) ?? { ...open, phase: 'decided' };
  }
  return open.candidate.triggers;
}

/** Reacts with 👀. That comes before any model call, so it has a time limit: a Source that is down holds up no Eval. */
export function acknowledge(triggers: string[], evalKey?: string): Promise<void> {
  return logFailure(activities('React with 👀', { scheduleToCloseTimeout: '10s' }).acknowledge(triggers, evalKey));
}

async function reply({ key, thread, triggers }: Candidate, line: string, interim = false): Promise<void> {
  await logFailure(
    activities(`Post on ${threadLabel(thread)}`).sendEvalReply(key, triggers.at(-1) ?? '', line, interim),
  );
}

/** Has the router model evaluate a candidate. Someone who asked for work is told once if the model stays down. */
async function evaluate(candidate: Candidate): Promise<void> {
  const model = retryForever(`Eval of ${threadLabel(candidate.thread)}`, TIME_LIMIT.long);
  const isAwaited = candidate.purpose === 'start' && candidate.strength === 'explicit' && !candidate.automatic;
  const outage = await model.evaluate(candidate, { reportOutage: isAwaited });
  if (!outage) return;
  inBackground(reply({ ...candidate, key: `outage:${candidate.key}` }, OUTAGE_POST, true));
  await sleep(outage.waitMs, { summary: 'Wait for the model’s provider' });
  await model.evaluate(candidate, { reportOutage: false });
}

type Phase = 'admitted' | 'waiting' | 'running' | 'replying';

/** Runs the router's open Evals side by side. `onChange` is called when the router may have new work because of one. */
export class EvalRunner {
  /** An Eval that is running when this changes starts again under the new Policy. */
  policyVersion = 0;
  readonly #phases = new Map<Candidate, Phase>();

  constructor(private readonly onChange: () => void) {}

  keys(): string[] {
    return [...this.#phases.keys()].map(({ key }) => key);
  }

  /** One Eval: gathers or reacts, waits for its turn, gets a Decision, applies it, and replies. */
  async run({ candidate, phase }: OpenEval): Promise<void> {
    this.#phases.set(candidate, 'admitted');
    candidate.triggers = await gatherMessages({ candidate, phase });
    if (phase === 'admitted' && candidate.strength === 'explicit') {
      const reaction = acknowledge(candidate.triggers, candidate.key);
      // A stop does not wait even for its reaction.
      if (candidate.purpose === 'stop') inBackground(reaction);
      else await reaction;
    }
    this.#enter(candidate, 'waiting');
    await condition(() => this.#phases.get(candidate) === 'running');

    const storeDecision = () => retryForever(`Decision on ${threadLabel(candidate.thread)}`).storeDecision(candidate);
    let actions: DecisionActions | undefined = phase === 'decided' ? await storeDecision() : undefined;
    while (!actions) if (await this.#evaluateUnlessPolicyChanges(candidate)) actions = await storeDecision();

    const { deliver, stop, line, interim } = actions;
    if (deliver) await retryForever(`Give it to Ticket ${deliver.ticket}`).applyDecision(actions);
    if (stop.length) await retryForever(`Stop Ticket ${stop.join(', ')}`).applyDecision(actions);
    this.#enter(candidate, 'replying');
    if (blocksThread(candidate)) this.onChange();
    if (line) await reply(candidate, line, interim);
    await store.closeEval(candidate.key);
    this.#phases.delete(candidate);
    this.onChange();
  }

  /** Moves an Eval to a phase, and lets those run that there is now room for. */
  #enter(candidate: Candidate, phase: Phase): void {
    this.#phases.set(candidate, phase);
    const inPhase = (wanted: Phase) => [...this.#phases.keys()].filter((other) => this.#phases.get(other) === wanted);
    for (const next of nextEvals(inPhase('waiting'), inPhase('running'))) this.#phases.set(next, 'running');
    setCurrentDetails(`${this.#phases.size} Evals open`);
  }

  /** Returns whether the evaluation finished. */
  async #evaluateUnlessPolicyChanges(candidate: Candidate): Promise<boolean> {
    const version = this.policyVersion;
    const policyChange = () => condition(() => this.policyVersion !== version).then(() => false);
    const scope = new CancellationScope();
    try {
      return await scope.run(() => Promise.race([evaluate(candidate).then(() => true), policyChange()]));
    } finally {
      scope.cancel();
    }
  }
}
