import { mkdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { SetupRun, SnapshotKey } from '../../domain/environment/snapshot.js';
import { messageOf, PermanentError } from '../../domain/errors.js';
import type { Remote } from '../../ports/remote.js';
import type { EnvironmentSpec } from '../../ports/workspace.js';
import { runChild } from '../child.js';
import type { Recipe } from '../environment/recipe.js';
import { runSetup } from '../environment/run-setup.js';
import { TicketFolder } from '../environment/ticket-folder.js';
import { removeTree } from '../folders.js';
import { checkOut, cloneFromMirror, originUrl } from '../git/checkout.js';
import type { Mirror } from '../git/mirror.js';
import type { Host } from '../host.js';
import { openSandbox, type SandboxResources } from '../sandbox/sandbox.js';
import { formatExcludes, removeTrackedFiles } from './leftovers.js';
import type { SnapshotFolder } from './snapshot-folder.js';

export const EXCLUDES_FILE = 'excludes';

/** A commit of the default branch or the base, and how to set it up. */
export interface BuildOrder {
  spec: EnvironmentSpec;
  remote: Remote;
  mirror: Mirror;
  recipe: Recipe;
  commit: string;
  key: SnapshotKey;
}

type Builder = { host: Host; resources: SandboxResources; snapshots: SnapshotFolder };

/** Runs setup in a sandbox that belongs to no Ticket and, if it passes, keeps what it left. */
export async function buildSnapshot(builder: Builder, order: BuildOrder, signal: AbortSignal): Promise<SetupRun> {
  const { host, resources, snapshots } = builder;
  const { spec, remote, mirror, recipe, commit, key } = order;
  const name = crypto.randomUUID().slice(0, 8);
  // Nothing of the Ticket that happens to ask may get into what all Tickets share.
  const { repository, author, settings } = spec;
  const folder = new TicketFolder(
    { ...host, onRefusedHost: undefined },
    { repository, author, settings, ticket: 0, name: 'setup', variables: {} },
    join(snapshots.scratch, name),
  );
  const sandbox = openSandbox(folder, mirror, resources);
  const directory = folder.directory('');
  try {
    const { env, path, script } = recipe.plan;
    await folder.save({
      stage: 'made',
      claimedAt: Date.now(),
      directory: '',
      prepare: '',
      notes: [],
      published: [],
      own: [],
      origin: originUrl(remote),
      ownSetup: true,
      environment: { env, path, script, hasFixedPath: true },
    });
    const checkout = { remote, branch: recipe.base };
    const git = await cloneFromMirror(mirror, checkout, directory, signal);
    const lacks = await checkOut(git, mirror, { ...checkout, commit }, signal);
    const tracked = await git.lines(['ls-files', '-z', '--recurse-submodules']);
    const run = { ...(await runSetup(sandbox, script, signal)), key, commit };
    await sandbox.killAll();
    if (run.failure) return run;

    try {
      const draft = await gatherLeftovers(folder, tracked);
      const bytes = await flushAndMeasure(host, draft, signal);
      await snapshots.add(draft, { id: `${mirror.name}/${name}`, key, commit, builtAt: Date.now(), bytes, lacks });
      return run;
    } catch (error) {
      signal.throwIfAborted();
      const why = `No snapshot could be kept, so each Ticket sets up for itself. ${messageOf(error)}`;
      return { ...run, output: `${run.output}\n${why}` };
    }
  } finally {
    await sandbox.killAll();
    await removeTree(folder.root);
  }
}

/** Moves what setup left into one folder, and gives its path. */
async function gatherLeftovers(folder: TicketFolder, tracked: string[]): Promise<string> {
  const [draft, directory] = [join(folder.root, 'snapshot'), folder.directory('')];
  const left = await removeTrackedFiles(directory, tracked);
  await mkdir(draft);
  await rename(directory, join(draft, 'work'));
  await rename(folder.path('home'), join(draft, 'home'));
  await writeFile(join(draft, EXCLUDES_FILE), formatExcludes(left));
  return draft;
}

/** After a power cut, a snapshot whose files had not reached the disk would look finished. */
async function flushAndMeasure({ env }: Host, folder: string, signal: AbortSignal): Promise<number> {
  const script = 'sync -f "$0" && du -sk "$0"';
  const { stdout, stderr } = await runChild('/bin/sh', ['-c', script, folder], { env: { PATH: env.PATH }, signal });
  if (!stdout) throw new PermanentError(`The snapshot could not be written: ${stderr}`);
  return Number.parseInt(stdout) * 1024;
}
