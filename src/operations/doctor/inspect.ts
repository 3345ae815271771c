import { existsSync } from 'node:fs';
import { createIntake } from '../../activities/intake.js';
import type { Services } from '../../agent/services.js';
import type { Intake } from '../../ports/source.js';
import type { Config } from '../../process/config.js';
import { Lifetime } from '../../process/lifetime.js';
import { createLog } from '../../process/log.js';
import type { Store } from '../../store/store.js';
import { createServices, openConfiguredStore } from '../../workers/services.js';

export const NO_DATABASE = { file: ':memory:' };

/** An intake that stores nothing, so that a check from outside the agent moves no cursor. */
function readOnlyIntake(store: Store): Intake {
  const nothing = async () => {};
  const intake = createIntake(store, { notifyRouter: nothing });
  return { ...intake, add: nothing, saveCursor: nothing, report: nothing };
}

/** Calls `use` with the agent's services, without Temporal, whether or not the agent is running. */
export async function inspect<Result>(config: Config, use: (services: Services) => Promise<Result>): Promise<Result> {
  const log = createLog({ ...config, logLevel: config.logLevel === 'debug' ? 'debug' : 'error' });
  const lifetime = new Lifetime(log);
  const isNew = 'file' in config.database && !existsSync(config.database.file);
  try {
    const store = await openConfiguredStore(isNew ? { ...config, database: NO_DATABASE } : config, lifetime);
    return await use(await createServices(config, { store, log, intake: readOnlyIntake(store) }, lifetime));
  } finally {
    await lifetime.end();
  }
}
