import type { Candidate, OpenEval } from './decision.js';

/** Inferred candidates can come in floods. Explicit ones never wait for them, except on their own Thread. */
const AT_ONCE = { explicit: 32, inferred: 16 };

/** How many waiting Evals of each strength the router holds. The rest wait in the store. */
const MAX_LOADED = 60;

/** The waiting Evals that may start now. A Thread has one at a time, and a plain stop waits for nothing. */
export function nextEvals(waiting: Candidate[], running: Candidate[]): Candidate[] {
  const started = [...running];
  const explicitFirst = [...waiting].sort((a, b) => a.strength.localeCompare(b.strength));
  for (const candidate of explicitFirst) {
    const hasRoom =
      started.filter(({ strength }) => strength === candidate.strength).length < AT_ONCE[candidate.strength];
    if (candidate.purpose === 'stop' || (hasRoom && !started.some(({ thread }) => thread === candidate.thread)))
      started.push(candidate);
  }
  return started.slice(running.length);
}

/** The open Evals that the router should load: the oldest of each kind, so that a flood of one starves no other. */
export function limitOpenEvals(open: OpenEval[]): OpenEval[] {
  const counts = new Map<string, number>();
  return open.filter(({ candidate: { purpose, strength }, phase }) => {
    const kind = `${purpose === 'stop'} ${strength} ${phase === 'decided'}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    return Number(counts.get(kind)) <= MAX_LOADED;
  });
}
