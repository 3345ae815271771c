import type { Log } from '../ports/log.js';
import { Lifetime } from './lifetime.js';

/** Under the ten seconds that a supervisor gives. */
const LONGEST_END_MS = 9000;

const SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;

/** Runs what `start` starts until a signal comes or a part fails, and then ends all of it. */
export async function runInForeground(log: Log, start: (lifetime: Lifetime) => Promise<void>): Promise<void> {
  const lifetime = new Lifetime(log);
  // The handlers stay: under npm one Ctrl-C arrives twice, and the second must not cut the end short.
  const signalled = new Promise<void>((resolve) => SIGNALS.forEach((name) => process.on(name, () => resolve())));
  process.on('uncaughtException', (error) => lifetime.fail(error));
  start(lifetime).catch((error: unknown) => lifetime.fail(error));
  try {
    await Promise.race([signalled, lifetime.failure]);
    log.info({}, 'Stopping. Work goes on at the next start.');
  } finally {
    await Promise.race([lifetime.end(), new Promise((resolve) => setTimeout(resolve, LONGEST_END_MS))]);
  }
}
