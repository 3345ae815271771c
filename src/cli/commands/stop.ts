import { Command } from 'commander';
import { readEnvironment } from '../../workers/environment.js';
import { stateDirOf } from '../../workers/state-dir.js';
import { stopAgent } from '../background.js';
import { examples } from '../examples.js';

export function stop(): Command {
  return new Command('stop')
    .description('stop the agent; its Tickets go on at the next start')
    .addHelpText('after', examples({ stop: 'returns once it has ended', 'ticket stop 12': 'stops one Ticket instead' }))
    .action(async () => {
      const stopped = await stopAgent(stateDirOf(readEnvironment()));
      console.log(stopped ? `Stopped process ${stopped.pid}.` : 'The agent is not running.');
    });
}
