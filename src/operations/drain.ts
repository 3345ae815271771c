import { setTimeout as sleep } from 'node:timers/promises';
import { getHostName } from '../monitor/host.js';
import type { Config } from '../process/config.js';
import { Lifetime } from '../process/lifetime.js';
import { createLog } from '../process/log.js';
import { openConfiguredStore } from '../workers/services.js';

/** How long the host takes no new Ticket after each renewal: enough for the stop that follows a drain. */
const DRAIN_MS = 20_000;

/** Keeps new Tickets from this host until none works here, or the time is up. Returns the number still working. */
export async function drainHost(config: Config, ms: number): Promise<number> {
  const lifetime = new Lifetime(createLog(config));
  const [queue, deadline] = [getHostName(config), Date.now() + ms];
  try {
    const { status, tickets } = await openConfiguredStore(config, lifetime);
    for (; ; await sleep(500)) {
      await status.drain(queue, DRAIN_MS);
      const working = await tickets.count('working', queue);
      if (!working || Date.now() >= deadline) return working;
    }
  } finally {
    await lifetime.end();
  }
}
