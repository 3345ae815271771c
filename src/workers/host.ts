import type { Parts } from '../agent/parts.js';
import type { Control } from '../domain/control.js';
import type { SetupProblem } from '../domain/health.js';
import { serially } from '../domain/serial.js';
import type { HostStatus } from '../store/status.js';
import { TASK_QUEUE } from '../workflows/messages.js';
import type { Config } from './config.js';
import type { Lifetime } from './lifetime.js';

const REPORT_MS = 5000;

/** Where this host's Tickets run. With SQLite there is no other host, and one queue saves a hop at every step. */
export function hostQueue({ database, hostName }: Pick<Config, 'database' | 'hostName'>): string {
  return 'url' in database ? `host-${hostName}` : TASK_QUEUE;
}

/** Says every few seconds that this host is alive, and whether it can take a Ticket. Gives a way to say so now. */
export function reportHost(
  { store, workspaces }: Pick<Parts, 'store' | 'workspaces'>,
  control: Pick<Control, 'settingsChanged'>,
  queue: string,
  lifetime: Lifetime,
): () => Promise<HostStatus> {
  let sandbox: SetupProblem | null | undefined;
  let told: string | undefined;
  let reportedAt = 0;
  const report = serially(async () => {
    // A sandbox that has worked is not tried again: that would start a process every few seconds.
    if (sandbox !== null) sandbox = await workspaces.check();
    const disk = (await workspaces.diskProblem(await store.settings.get('executor'))) ?? null;
    const status = { queue, sandbox, disk };
    await store.status.setHost(status);
    const gist = `${sandbox?.code} ${disk !== null}`;
    // After a gap, such as a laptop's sleep, the slots may have given this host up.
    if (gist !== told || Date.now() - reportedAt > 3 * REPORT_MS) await control.settingsChanged();
    [told, reportedAt] = [gist, Date.now()];
    return status;
  });
  lifetime.every(REPORT_MS, 'report this host', report);
  return report;
}
