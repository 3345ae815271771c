import { writeFile } from 'node:fs/promises';
import { Command } from 'commander';
import { readEnvironment } from '../../process/environment.js';
import { resolveStateDir, stateFiles } from '../../process/state-dir.js';
import { stopAgent } from '../background.js';
import { examples } from '../examples.js';

export function stop(): Command {
  return new Command('stop')
    .description('stop the agent; its Tickets go on at the next start')
    .addHelpText('after', examples({ stop: 'returns once it has ended', 'ticket stop 12': 'stops one Ticket instead' }))
    .action(async () => {
      const stateDir = resolveStateDir(readEnvironment());
      // So that a watchdog leaves it stopped. The next `serve` takes this away.
      await writeFile(stateFiles(stateDir).stopped, '').catch(() => {});
      const stopped = await stopAgent(stateDir);
      console.log(stopped ? `Stopped process ${stopped.pid}.` : 'The agent is not running.');
    });
}
