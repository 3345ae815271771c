import type { Input } from '../ticket/state.js';
import type { Trigger } from '../trigger/trigger.js';
import type { Candidate, OpenEval } from './decision.js';
import type { Routing } from './routing.js';

/** What routing has decided for some consecutive Triggers of one lane. */
export interface Batch {
  deliveries: Map<number, Input[]>;
  candidates: Candidate[];
  /** Explicit requests that need no Eval. */
  resumes: string[];
  /** The ids of the Triggers, by the explanation that is stored with them. */
  reasons: Map<string, string[]>;
}

const MESSAGES_TO_AN_EVAL = 10;

export function emptyBatch(): Batch {
  return { deliveries: new Map(), candidates: [], resumes: [], reasons: new Map() };
}

/** An explicit request may make a Ticket that the Thread's later Triggers belong to. So those wait for its Decision. */
export function blocksThread({ purpose, strength }: Pick<Candidate, 'purpose' | 'strength'>): boolean {
  return purpose === 'start' && strength === 'explicit';
}

/** Whether a candidate waits a moment for its sender's next messages. An explicit request never does. */
export function gathers({ candidate, phase }: OpenEval): boolean {
  return phase === 'admitted' && candidate.strength === 'inferred' && !candidate.again;
}

/** An open Eval's candidate with the messages of `next` added, if they may share that Eval. */
export function joinCandidate(open: OpenEval, next: Candidate): Candidate | undefined {
  const { candidate } = open;
  const triggers = [...new Set([...candidate.triggers, ...next.triggers])];
  const isAlike = (['thread', 'sender', 'strength'] as const).every((field) => candidate[field] === next[field]);
  return gathers(open) && isAlike && triggers.length <= MESSAGES_TO_AN_EVAL ? { ...candidate, triggers } : undefined;
}

/** The Threads whose Triggers wait until an open Eval has its Decision. */
export function findBlockedThreads(open: OpenEval[]): string[] {
  return open.flatMap(({ candidate, phase }) =>
    phase !== 'decided' && blocksThread(candidate) ? candidate.thread : [],
  );
}

/** Messages share an Eval only if they share Thread, sender and strength. */
export function addToBatch(
  batch: Batch,
  { id, thread, sender }: Trigger,
  { deliveries, evaluate, explicit, why }: Routing,
): void {
  const here = batch.candidates.filter((candidate) => candidate.thread === thread);
  const shared = here.find(
    (candidate) =>
      candidate.sender === sender.id &&
      candidate.purpose === evaluate?.purpose &&
      candidate.strength === evaluate.strength &&
      candidate.triggers.length < MESSAGES_TO_AN_EVAL,
  );
  if (!shared && here.some(blocksThread)) return;

  for (const { ticket, input } of deliveries)
    batch.deliveries.set(ticket, [...(batch.deliveries.get(ticket) ?? []), input]);
  if (shared) shared.triggers.push(id);
  else if (evaluate) batch.candidates.push({ key: id, thread, triggers: [id], sender: sender.id, ...evaluate });
  else if (explicit) batch.resumes.push(id);
  batch.reasons.set(why, [...(batch.reasons.get(why) ?? []), id]);
}
