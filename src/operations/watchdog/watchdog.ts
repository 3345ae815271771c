import { messageOf } from '../../domain/errors.js';
import type { Log } from '../../ports/log.js';
import { judge, type Patience, type Symptom, type Watch } from '../../domain/operations/watchdog.js';
import type { Config } from '../../process/config.js';
import type { Lifetime } from '../../process/lifetime.js';
import { takeLock } from '../../process/lock.js';
import { sendAlert } from './alert.js';
import { lookAt, type Watched } from './look.js';

export interface Keeper {
  find(): Watched | undefined;
  restart(): Promise<void>;
}

/** Looks at the agent for this lifetime, and does what `judge` says. */
export function watchAgent(config: Config, patience: Patience, keeper: Keeper, log: Log, lifetime: Lifetime): void {
  const lock = takeLock(config.stateDir, 'watchdog');
  lifetime.defer(() => lock.release());
  const alertUrl = config.env.SUPERAGENT_ALERT_URL;
  const look = lookAt(config, () => keeper.find(), log);
  let watch: Watch = { since: {} };
  /** An alert that was not taken is offered again at each look, also after its incident. */
  let unsent: Symptom | undefined;

  async function alert(): Promise<void> {
    if (!unsent || !alertUrl) return;
    await sendAlert(alertUrl, config, unsent);
    unsent = undefined;
  }

  lifetime.every(patience.lookSeconds * 1000, 'look after the agent', async () => {
    const before = watch.incident;
    const seen = await look(Math.min(patience.silentSeconds, 10));
    // This clock stands still while the machine sleeps.
    const verdict = judge(watch, seen, performance.now() / 1000, patience);
    const { incident } = (watch = verdict.watch);
    if (incident && !before) log.error({ cause: incident.symptom.cause }, (unsent = incident.symptom).detail);
    if (before && !incident) log.info({}, 'The incident is over.');
    if (verdict.restart) log.warn({ restarts: incident?.restarts }, 'Restarting the agent.');
    for (const result of await Promise.allSettled([alert(), verdict.restart && keeper.restart()]))
      if (result.status === 'rejected') log.error({}, messageOf(result.reason));
  });
  log.info({}, `Watching ${config.stateDir}.${alertUrl ? '' : ' Set SUPERAGENT_ALERT_URL to be told of incidents.'}`);
}
