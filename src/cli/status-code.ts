import type { State } from '../api/shapes.js';

export const EXIT_CODES = { healthy: 0, 'not running': 1, error: 2, 'waiting for setup': 3 } as const;
export type Status = keyof typeof EXIT_CODES;

/** A setup problem also puts the part that it names in error, so “waiting for setup” wins over that error. */
export function summarizeHealth({ health }: Pick<State, 'health'>): Status {
  if (health.temporal.state === 'error') return 'error';
  if (health.runtime.state === 'paused') return 'waiting for setup';
  return Object.values(health).some(({ state }) => state === 'error') ? 'error' : 'healthy';
}
