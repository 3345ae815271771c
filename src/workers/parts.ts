import { mkdir } from 'node:fs/promises';
import type { Parts } from '../agent/parts.js';
import { messageOf, Refusal } from '../domain/failure.js';
import type { Log } from '../domain/log.js';
import type { Intake } from '../sources/source.js';
import { RefusedHostQueries } from '../store/refused-hosts.js';
import { openStore, type Store } from '../store/store.js';
import { createWorkspaces } from '../workspace/workspaces.js';
import type { Config } from './config.js';
import type { Lifetime } from './lifetime.js';
import { lockHolder } from './lock.js';

/** The configured database, migrated, for this lifetime. */
export async function openConfiguredStore(config: Config, lifetime: Lifetime): Promise<Store> {
  const { database, secrets, seeds, stateDir } = config;
  await mkdir(stateDir, { recursive: true, mode: 0o700 });
  const inUse = (lockHolder(stateDir)?.pid ?? process.pid) !== process.pid;
  const store = await openStore({ ...database, inUse }, secrets, seeds).catch((error: NodeJS.ErrnoException) => {
    if (error instanceof Refusal) throw error;
    const cause = messageOf(error) || error.code;
    throw new Refusal(
      'url' in database
        ? `PostgreSQL cannot be used: ${cause}. Check that it runs, and DATABASE_URL.`
        : `${database.file} cannot be used: ${cause}. Check the disk and the file's permissions, or restore a backup.`,
    );
  });
  lifetime.defer(() => store.close());
  return store;
}

/** Puts the agent together around the given Sources and Forge. */
export function createParts(
  { env, secrets, stateDir, sandbox }: Config,
  given: Pick<Parts, 'store' | 'sources' | 'forge'> & { log: Log; intake: Intake },
  lifetime: Lifetime,
): Parts {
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
