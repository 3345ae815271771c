import type { Timing } from '../../domain/operations/watchdog.js';
import { loadConfig } from '../../process/config.js';
import { findAgent } from '../agent.js';
import { startInBackground, stopAgent } from '../background.js';
import { createCommand, parseSeconds, roleOption } from '../command.js';

async function runWatchdog({ supervised, role, ...timing }: Timing & { supervised?: true; role?: string }) {
  const { runInForeground } = await import('../../process/foreground.js');
  const { createLog } = await import('../../process/log.js');
  const { watchAgent } = await import('../../operations/watchdog/watchdog.js');
  const config = loadConfig();
  const log = createLog(config);
  const agentProcess = {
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
  await runInForeground(log, async (lifetime) => watchAgent(config, timing, agentProcess, log, lifetime));
}

export const watchdog = createCommand('watchdog', {
  watchdog: 'beside `superagent start`',
  'watchdog --supervised': 'under systemd',
})
  .description('watch from outside, restart a dead or stalled agent, and alert SUPERAGENT_ALERT_URL')
  .option('--look-seconds <seconds>', 'the time between two looks', parseSeconds, 5)
  .option('--silent-seconds <seconds>', 'an agent that does not answer for this long is frozen', parseSeconds, 30)
  .option('--stall-seconds <seconds>', 'work that does not move for this long is stalled', parseSeconds, 300)
  .option('--supervised', 'only end a stalled agent; systemd or the like starts it again')
  .addOption(roleOption())
  .action(runWatchdog);
