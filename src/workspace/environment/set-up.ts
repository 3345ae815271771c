/** Gives a directory the repository's environment: from a snapshot where there is one, and else by running setup in it. */
import { existsSync } from 'node:fs';
import { appendFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import type { SetupRun } from '../../domain/environment/snapshot.js';
import type { WorkspaceSettings } from '../../domain/settings/workspace.js';
import type { Remote } from '../../ports/remote.js';
import type { Git } from '../git/git.js';
import type { Host } from '../host.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import { attachSnapshot } from '../snapshot/attach.js';
import { EXCLUDES_FILE } from '../snapshot/build.js';
import type { Snapshots } from '../snapshot/snapshots.js';
import { readKey, type Recipe } from './recipe.js';
import { runSetup } from './run-setup.js';
import type { EnvironmentRecord } from './ticket-folder.js';

export type Preparation = Sandbox & { snapshots: Snapshots };

const OUTPUT_END = 2000;

/** A snapshot names its own paths, which only a sandbox can keep the same. What `prepare` makes stays as it is. */
export function usesSnapshots({ sandbox }: Host, { prepare }: WorkspaceSettings, { plan }: Recipe): boolean {
  return plan.script !== '' && sandbox !== 'off' && !prepare.trim();
}

/** The environment of a directory that gets no snapshot. */
export function ownEnvironment({ plan: { env, path, script } }: Recipe): EnvironmentRecord {
  return { env, path, script, needsSetup: script !== '' };
}

/**
 * Calls `checkOut` once a snapshot is there, and then adds that. So the checkout's files are newer than all that setup
 * built from them, and no build tool takes another commit's output for theirs.
 * `checkOut` returns its notes on the files that it could not get.
 */
export async function startFromSnapshot(
  { folder, mirror, snapshots }: Preparation,
  { remote, recipe, git, commit }: { remote: Remote; recipe: Recipe; git: Git; commit: string },
  checkOut: () => Promise<string[]>,
  signal: AbortSignal,
): Promise<EnvironmentRecord> {
  const key = await readKey(git, commit, recipe);
  return snapshots.use({ spec: folder.spec, remote, mirror, recipe }, key, signal, async (choice) => {
    const { snapshot, isExact, failed } = choice;
    const lacks = await checkOut();
    const hasMoreFiles = !!snapshot?.lacks?.some((note) => !lacks.includes(note));
    const environment: EnvironmentRecord = {
      ...ownEnvironment(recipe),
      hasFixedPath: true,
      needsSetup: (!isExact || hasMoreFiles) && !failed,
      failure: failed && describeFailure(failed),
    };
    if (!snapshot) return environment;
    const { id } = snapshot;
    const excludes = await readFile(join(snapshots.folder.path(id), EXCLUDES_FILE));
    await appendFile(join(git.folder, '.git/info/exclude'), excludes);
    if (await attachSnapshot(folder, { snapshot: id, directory: git.folder }, signal)) environment.snapshot = id;
    // From here on the record keeps the snapshot from being removed.
    await folder.update({ environment });
    return environment;
  });
}

/** Runs the repository's setup in the directory, if it is still due. Its failure is the Executor's to mend. */
export async function runOwnSetup(preparation: Preparation, signal: AbortSignal): Promise<void> {
  const { folder, mirror, snapshots } = preparation;
  const { environment, ownSetup, start = '' } = folder.record;
  if (!environment?.needsSetup) return;
  const run = await runSetup(preparation, environment.script, signal);
  // Where no snapshots are built, this is the only output of the default branch's setup that the panel can show.
  if (ownSetup && !environment.hasFixedPath)
    await snapshots.folder.saveLastRun(mirror.name, { ...run, commit: start, key: { settings: '', files: '' } });
  const failure = run.failure ? describeFailure(run) : undefined;
  await folder.update({ environment: { ...environment, needsSetup: false, failure } });
}

/** A restored directory has its snapshot beside it, and learns here what kind of view this host can give. */
export async function reattachSnapshot({ folder, confinement }: Preparation, signal: AbortSignal): Promise<void> {
  const { snapshot, deleted, ...environment } = folder.record.environment ?? ({} as EnvironmentRecord);
  if (!snapshot || !deleted) return;
  const isOverlay = await attachSnapshot(folder, { snapshot, directory: confinement.directory, deleted }, signal);
  await folder.update({ environment: isOverlay ? { ...environment, snapshot } : environment });
}

export function hasLostSnapshot({ folder, snapshots }: Preparation): boolean {
  const { snapshot } = folder.record.environment ?? {};
  return !!snapshot && !existsSync(snapshots.folder.path(snapshot));
}

/** Someone has deleted the snapshot. The Ticket keeps its own files, and sets up for itself. */
export async function replaceLostSnapshot(preparation: Preparation, signal: AbortSignal): Promise<void> {
  const { folder, confinement } = preparation;
  await preparation.killAll();
  // Devices are how the overlay marked the files that the Ticket deleted.
  await execa('find', [confinement.directory, folder.path('home'), '-type', 'c', '-delete'], { reject: false });
  const { snapshot: _, deleted: __, ...environment } = folder.record.environment as EnvironmentRecord;
  await folder.update({ environment: { ...environment, needsSetup: true } });
  await runOwnSetup(preparation, signal);
}

function describeFailure({ failure, output }: Pick<SetupRun, 'failure' | 'output'>): string {
  const end = output.trim().slice(-OUTPUT_END).toWellFormed();
  return `The repository’s setup ${failure}.${end && ` The end of its output:\n${end}`}`;
}
