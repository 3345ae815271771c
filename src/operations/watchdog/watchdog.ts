import { messageOf } from '../../domain/errors.js';
import { decideRestart, type Timing, type Symptom, type WatchdogState } from '../../domain/operations/watchdog.js';
import type { Log } from '../../ports/log.js';
import type { Config } from '../../process/config.js';
import type { Lifetime } from '../../process/lifetime.js';
import { takeLock } from '../../process/lock.js';
import { sendAlert } from './alert.js';
import { createObserver, type AgentHandle } from './observe.js';

export interface AgentProcess {
  find(): AgentHandle | undefined;
  restart(): Promise<void>;
}

/** Checks the agent until the lifetime ends, and restarts it when `decideRestart` says so. */
export function watchAgent(
  config: Config,
  timing: Timing,
  agentProcess: AgentProcess,
  log: Log,
  lifetime: Lifetime,
): void {
  const lock = takeLock(config.stateDir, 'watchdog');
  lifetime.defer(() => lock.release());
  const alertUrl = config.env.SUPERAGENT_ALERT_URL;
  const observe = createObserver(config, () => agentProcess.find(), log);
  let state: WatchdogState = { since: {} };
  /** An alert that could not be delivered is sent again at each check, even after its incident has ended. */
  let unsent: Symptom | undefined;

  async function sendPendingAlert(): Promise<void> {
    if (!unsent || !alertUrl) return;
    await sendAlert(alertUrl, config, unsent);
    unsent = undefined;
  }

  lifetime.every(timing.lookSeconds * 1000, 'look after the agent', async () => {
    const before = state.incident;
    const seen = await observe(Math.min(timing.silentSeconds, 10));
    // `performance.now()` pauses while the machine is suspended, so that time counts as no stall.
    const decision = decideRestart(state, seen, performance.now() / 1000, timing);
    const { incident } = (state = decision.state);
    if (incident && !before) log.error({ cause: incident.symptom.cause }, (unsent = incident.symptom).detail);
    if (before && !incident) log.info({}, 'The incident is over.');
    if (decision.restart) log.warn({ restarts: incident?.restarts }, 'Restarting the agent.');
    for (const result of await Promise.allSettled([sendPendingAlert(), decision.restart && agentProcess.restart()]))
      if (result.status === 'rejected') log.error({}, messageOf(result.reason));
  });
  log.info({}, `Watching ${config.stateDir}.${alertUrl ? '' : ' Set SUPERAGENT_ALERT_URL to be told of incidents.'}`);
}
