import { readEnvironment } from '../../process/environment.js';
import { findLockHolder } from '../../process/lock.js';
import { resolveStateDir } from '../../process/state-dir.js';
import { describeStart, startInBackground } from '../background.js';
import { createCommand, roleOption } from '../command.js';

export const start = createCommand('start', { start: 'returns once the API answers' })
  .description('run the agent in the background')
  .addOption(roleOption())
  .action(async ({ role }: { role?: string }) => {
    const stateDir = resolveStateDir(readEnvironment());
    const running = findLockHolder(stateDir);
    if (running) console.log(`Already running as process ${running.pid}.`);
    else console.log(describeStart(stateDir, await startInBackground(stateDir, role)));
  });
