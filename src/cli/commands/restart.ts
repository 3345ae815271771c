import { Command } from 'commander';
import { readEnvironment } from '../../process/environment.js';
import { startedLine, startInBackground, stopAgent } from '../background.js';
import { examples } from '../examples.js';
import { roleOption } from '../role-option.js';

export function restart(): Command {
  return new Command('restart')
    .description('stop the agent and start it in the background, in the role that it had')
    .addOption(roleOption())
    .addHelpText('after', examples({ restart: 'after a change to .env, or an upgrade' }))
    .action(async ({ role }: { role?: string }) => {
      const { loadConfig } = await import('../../process/config.js');
      // A mistake in `.env` is found while the old process still runs.
      const { stateDir } = loadConfig(readEnvironment());
      const stopped = await stopAgent(stateDir);
      console.log(startedLine(stateDir, await startInBackground(stateDir, role ?? stopped?.role)));
    });
}
