import type { State } from '../api/shapes.js';

export const STATUS = { healthy: 0, 'not running': 1, error: 2, 'waiting for setup': 3 } as const;
export type Status = keyof typeof STATUS;

/** The part that a setup problem names is in error because of it, so setup comes first. */
export function statusOf({ health }: Pick<State, 'health'>): Status {
  if (health.temporal.state === 'error') return 'error';
  if (health.runtime.state === 'paused') return 'waiting for setup';
  return Object.values(health).some(({ state }) => state === 'error') ? 'error' : 'healthy';
}
