import { Command } from 'commander';
import { readEnvironment } from '../../process/environment.js';
import { findLockHolder } from '../../process/lock.js';
import { resolveStateDir } from '../../process/state-dir.js';
import { startedLine, startInBackground } from '../background.js';
import { examples } from '../examples.js';
import { roleOption } from '../role-option.js';

export function start(): Command {
  return new Command('start')
    .description('run the agent in the background')
    .addOption(roleOption())
    .addHelpText('after', examples({ start: 'returns once the API answers' }))
    .action(async ({ role }: { role?: string }) => {
      const stateDir = resolveStateDir(readEnvironment());
      const running = findLockHolder(stateDir);
      if (running) console.log(`Already running as process ${running.pid}.`);
      else console.log(startedLine(stateDir, await startInBackground(stateDir, role)));
    });
}
