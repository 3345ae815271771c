import { mkdir } from 'node:fs/promises';
import type { Services } from '../agent/services.js';
import { messageOf, PermanentError } from '../domain/errors.js';
import type { Log } from '../ports/log.js';
import type { Intake } from '../ports/source.js';
import { RefusedHostQueries } from '../store/refused-hosts.js';
import { openStore, type Store } from '../store/store.js';
import { createWorkspaces } from '../workspace/workspaces.js';
import type { Config } from '../process/config.js';
import type { Lifetime } from '../process/lifetime.js';
import { lockHolder } from '../process/lock.js';

/** The configured database, migrated, for this lifetime. */
export async function openConfiguredStore(config: Config, lifetime: Lifetime): Promise<Store> {
  const { database, secrets, seeds, stateDir } = config;
  await mkdir(stateDir, { recursive: true, mode: 0o700 });
  const inUse = (lockHolder(stateDir)?.pid ?? process.pid) !== process.pid;
  const store = await openStore({ ...database, inUse }, secrets, seeds).catch((error: NodeJS.ErrnoException) => {
    if (error instanceof PermanentError) throw error;
    const cause = messageOf(error) || error.code;
    throw new PermanentError(
      'url' in database
        ? `PostgreSQL cannot be used: ${cause}. Check that it runs, and DATABASE_URL.`
        : `${database.file} cannot be used: ${cause}. Check the disk and the file's permissions, or restore a backup.`,
    );
  });
  lifetime.defer(() => store.close());
  return store;
}

/** Puts the agent together around the given Sources and Forge. */
export function createServices(
  { env, secrets, stateDir, sandbox }: Config,
  given: Pick<Services, 'store' | 'sources' | 'forge'> & { log: Log; intake: Intake },
  lifetime: Lifetime,
): Services {
  const { store, sources, forge, log, intake } = given;
  const refused = new RefusedHostQueries(store.marks);
  const workspaces = createWorkspaces({
    stateDir,
    sandbox,
    env,
    secrets,
    log,
    onRefusedHost: (ticket, entry) => refused.add(ticket, entry),
  });
  lifetime.defer(() => workspaces.close());
  return { env, log, secrets, store, sources, forge, workspaces, addTriggers: (triggers) => intake.add(triggers) };
}
