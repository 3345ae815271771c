import { loadConfig } from '../../process/config.js';
import { describeStart, startInBackground, stopAgent } from '../background.js';
import { createCommand, roleOption } from '../command.js';

export const restart = createCommand('restart', { restart: 'after a change to .env, or an upgrade' })
  .description('stop the agent and start it in the background, in the role that it had')
  .addOption(roleOption())
  .action(async ({ role }: { role?: string }) => {
    // A mistake in `.env` is found while the old process still runs.
    const { stateDir } = loadConfig();
    const stopped = await stopAgent(stateDir);
    console.log(describeStart(stateDir, await startInBackground(stateDir, role ?? stopped?.role)));
  });
