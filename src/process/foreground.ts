import pTimeout from 'p-timeout';
import type { Log } from '../ports/log.js';
import { Lifetime } from './lifetime.js';

/** Docker and Kubernetes users commonly allow ten seconds between SIGTERM and SIGKILL. */
const SHUTDOWN_LIMIT_MS = 9000;

const SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;

/** Calls `start`, waits for a signal or a fatal error, and then shuts down all that was started. */
export async function runInForeground(log: Log, start: (lifetime: Lifetime) => Promise<void>): Promise<void> {
  const lifetime = new Lifetime(log);
  // Not `once`: under npm one Ctrl-C arrives twice, and the second must not interrupt the shutdown.
  const signalled = new Promise<void>((resolve) => SIGNALS.forEach((name) => process.on(name, () => resolve())));
  process.on('uncaughtException', (error) => lifetime.fail(error));
  start(lifetime).catch((error: unknown) => lifetime.fail(error));
  try {
    await Promise.race([signalled, lifetime.failure]);
    log.info({}, 'Stopping. Work goes on at the next start.');
  } finally {
    await pTimeout(lifetime.end(), { milliseconds: SHUTDOWN_LIMIT_MS, message: false });
  }
}
