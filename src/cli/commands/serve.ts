import { rmSync } from 'node:fs';
import { loadConfig } from '../../process/config.js';
import { takeLock } from '../../process/lock.js';
import { listenerUrl } from '../../process/ports.js';
import type { Role } from '../../process/role.js';
import { stateFiles } from '../../process/state-dir.js';
import { createCommand, roleOption } from '../command.js';

async function runServe({ role }: { role: Role }): Promise<void> {
  const { runInForeground } = await import('../../process/foreground.js');
  const { createLog } = await import('../../process/log.js');
  const config = loadConfig();
  const log = createLog(config);
  await runInForeground(log, async (lifetime) => {
    const lock = takeLock(config.stateDir);
    lifetime.defer(() => lock.release());
    rmSync(stateFiles(config.stateDir).stopped, { force: true });
    const { serve } = await import('../../workers/serve.js');
    await serve(config, role, log, lifetime);
    lock.describe({ url: listenerUrl(config.api), role });
  });
}

export const serve = createCommand('serve', {
  serve: 'everything, with an embedded Temporal and SQLite',
  'serve --role api': 'the API, the Sources and the workflows of a cluster',
  'serve --role host': 'one of the hosts that run its Tickets',
})
  .description('run the agent in the foreground, until Ctrl-C or SIGTERM')
  .addOption(roleOption().default('all'))
  .action(runServe);
