import { writeFile } from 'node:fs/promises';
import { readEnvironment } from '../../process/environment.js';
import { resolveStateDir, stateFiles } from '../../process/state-dir.js';
import { stopAgent } from '../background.js';
import { createCommand } from '../command.js';

export const stop = createCommand('stop', {
  stop: 'returns once it has ended',
  'ticket stop 12': 'stops one Ticket instead',
})
  .description('stop the agent; its Tickets go on at the next start')
  .action(async () => {
    const stateDir = resolveStateDir(readEnvironment());
    // This file tells a watchdog not to restart the agent. The next `serve` removes it.
    await writeFile(stateFiles(stateDir).stopped, '').catch(() => {});
    const stopped = await stopAgent(stateDir);
    console.log(stopped ? `Stopped process ${stopped.pid}.` : 'The agent is not running.');
  });
