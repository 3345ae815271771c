import type { Candidate } from '../decision.js';

/** Inferred candidates can come in floods. Explicit ones never wait for them, except on their own Thread. */
const AT_ONCE = { explicit: 32, inferred: 16 };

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

/** For a signal's input, which anyone with Temporal's CLI can shape. */
export function isCandidate(value: Partial<Candidate> | null | undefined): value is Candidate {
  const { key, thread, triggers, strength = '', purpose = '' } = value ?? {};
  const isText = (part: unknown) => typeof part === 'string';
  const isKnown =
    ['explicit', 'inferred'].includes(strength) && ['start', 'watch', 'stop', 'remember'].includes(purpose);
  return isKnown && Array.isArray(triggers) && [key, thread, ...triggers].every(isText);
}
