import { Command } from 'commander';
import type { Patience } from '../../domain/operations/watchdog.js';
import { readEnvironment } from '../../process/environment.js';
import { findAgent } from '../agent.js';
import { startInBackground, stopAgent } from '../background.js';
import { examples } from '../examples.js';
import { roleOption } from '../role-option.js';
import { seconds } from '../seconds.js';

async function run({ supervised, role, ...patience }: Patience & { supervised?: true; role?: string }): Promise<void> {
  const { loadConfig } = await import('../../process/config.js');
  const { runInForeground } = await import('../../process/foreground.js');
  const { createLog } = await import('../../process/log.js');
  const { watchAgent } = await import('../../operations/watchdog/watchdog.js');
  const config = loadConfig(readEnvironment());
  const log = createLog(config);
  const keeper = {
    find() {
      const agent = findAgent(config.env);
      role = agent?.role ?? role;
      return agent;
    },
    async restart() {
      await stopAgent(config.stateDir);
      if (!supervised) await startInBackground(config.stateDir, role);
    },
  };
  await runInForeground(log, async (lifetime) => watchAgent(config, patience, keeper, log, lifetime));
}

export function watchdog(): Command {
  return new Command('watchdog')
    .description('watch from outside, restart a dead or stalled agent, and alert SUPERAGENT_ALERT_URL')
    .option('--look-seconds <seconds>', 'the time between two looks', seconds, 5)
    .option('--silent-seconds <seconds>', 'an agent that does not answer for this long is frozen', seconds, 30)
    .option('--stall-seconds <seconds>', 'work that does not move for this long is stalled', seconds, 300)
    .option('--supervised', 'only end a stalled agent; systemd or the like starts it again')
    .addOption(roleOption())
    .addHelpText('after', examples({ watchdog: 'beside `superagent start`', 'watchdog --supervised': 'under systemd' }))
    .action(run);
}
