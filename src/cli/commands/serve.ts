import { rmSync } from 'node:fs';
import { Command } from 'commander';
import { readEnvironment } from '../../process/environment.js';
import { takeLock } from '../../process/lock.js';
import { listenerUrl } from '../../process/ports.js';
import type { Role } from '../../process/role.js';
import { stateFiles } from '../../process/state-dir.js';
import { examples } from '../examples.js';
import { roleOption } from '../role-option.js';

async function run({ role }: { role: Role }): Promise<void> {
  const { loadConfig } = await import('../../process/config.js');
  const { runInForeground } = await import('../../process/foreground.js');
  const { createLog } = await import('../../process/log.js');
  const config = loadConfig(readEnvironment());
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

export function serve(): Command {
  return new Command('serve')
    .description('run the agent in the foreground, until Ctrl-C or SIGTERM')
    .addOption(roleOption().default('all'))
    .addHelpText(
      'after',
      examples({
        serve: 'everything, with an embedded Temporal and SQLite',
        'serve --role api': 'the API, the Sources and the workflows of a cluster',
        'serve --role host': 'one of the hosts that run its Tickets',
      }),
    )
    .action(run);
}
