import { existsSync } from 'node:fs';
import { PermanentError } from '../../domain/errors.js';
import type { Checkout } from '../../ports/workspace.js';
import { removeTree } from '../folders.js';
import { checkOut, cloneFromMirror, originUrl, startCommit, type CheckoutPlan } from '../git/checkout.js';
import { Git } from '../git/git.js';
import { chooseBranch } from '../push/free-branch.js';
import { workFolder } from '../snapshot/overlay.js';
import { adoptPreparedDirectory, releaseWorktree } from './adopt.js';
import { commandFailure, killPrepareCommand, runPrepareCommand } from './prepare-command.js';
import { readRecipe, type Recipe } from './recipe.js';
import { runSetup } from './run-setup.js';
import {
  hasLostSnapshot,
  ownEnvironment,
  reattachSnapshot,
  replaceLostSnapshot,
  runOwnSetup,
  startFromSnapshot,
  usesSnapshots,
  type Preparation,
} from './set-up.js';
import type { DirectoryRecord, TicketFolder } from './ticket-folder.js';

function isWhole({ folder, mirror }: Preparation): boolean {
  return folder.hasDirectory() && existsSync(mirror.path);
}

export function isPrepared(preparation: Preparation): boolean {
  return isWhole(preparation) && !preparation.folder.record.environment?.deleted && !hasLostSnapshot(preparation);
}

/** The quick part of `prepare`: fetches, and finds what would keep any directory from being made. */
export async function announce(preparation: Preparation, checkout: Checkout, signal: AbortSignal): Promise<void> {
  const { folder, mirror } = preparation;
  if (!checkout.commit) await mirror.refresh(checkout.remote, signal, checkout.pull);
  // A restored backup may have lacked only the mirror.
  if (!isWhole(preparation) && !folder.spec.settings.prepare.trim())
    await startCommit(mirror, (await planCheckout(preparation, checkout)).plan);
  if (!isPrepared(preparation)) await folder.setPending(true);
}

/** Goes through the record's stages, from wherever an earlier attempt got to. */
export async function prepare(preparation: Preparation, checkout: Checkout, signal: AbortSignal): Promise<void> {
  const { folder } = preparation;
  if (!folder.isPending()) await announce(preparation, checkout, signal);
  if (!isWhole(preparation)) {
    const earlier = folder.find();
    const isCurrent = earlier?.stage === 'made' && earlier.prepare === folder.spec.settings.prepare;
    const isMade = isCurrent && existsSync(folder.directory(earlier.directory));
    await preparation.killAll();
    if (!isMade) {
      await removeDirectory(folder);
      await makeDirectory(preparation, checkout, signal);
    }
    await runOwnSetup(preparation, signal);
    await runOperatorsSetup(preparation, signal);
    await folder.update({ stage: 'ready', ownSetup: false, notes: listNotes(preparation) });
  }
  if (hasLostSnapshot(preparation)) await replaceLostSnapshot(preparation, signal);
  await reattachSnapshot(preparation, signal);
}

export async function removeDirectory(folder: TicketFolder): Promise<void> {
  const record = folder.find();
  if (!record) return;
  const directory = folder.directory(record.directory);
  if (record.stage === 'claimed' && record.prepare.trim()) {
    await killPrepareCommand(folder);
    await releaseWorktree(new Git(folder.host, directory), record.claimedAt);
  }
  await Promise.all([directory, workFolder(directory)].map(removeTree));
}

async function planCheckout(
  { folder, mirror }: Preparation,
  checkout: Checkout,
): Promise<{ plan: CheckoutPlan; recipe: Recipe }> {
  const { remote, branch, newBranch } = checkout;
  const recipe = await readRecipe(await mirror.ensure(remote), remote, folder.spec.settings);
  const remoteBranch = newBranch ? await chooseBranch(folder, mirror.git, newBranch, remote.defaultBranch) : branch;
  return { plan: { ...checkout, remoteBranch, base: recipe.base }, recipe };
}

async function makeDirectory(preparation: Preparation, checkout: Checkout, signal: AbortSignal): Promise<void> {
  const { folder, mirror } = preparation;
  const { settings } = folder.spec;
  const directory = folder.directory(settings.directory);
  if (existsSync(directory)) {
    throw new PermanentError(
      `${directory} exists, and is not this Ticket’s. Move it away or change the directory setting.`,
    );
  }
  const { plan, recipe } = await planCheckout(preparation, checkout);
  const earlier = folder.find();
  const record: DirectoryRecord = {
    published: [],
    own: [],
    ...earlier,
    ownSetup: !earlier || earlier.ownSetup,
    stage: 'claimed',
    claimedAt: Date.now(),
    directory: settings.directory,
    prepare: settings.prepare,
    origin: originUrl(checkout.remote),
    notes: [],
    base: plan.base,
    environment: ownEnvironment(recipe),
  };
  await folder.save(record);
  const git = new Git(folder.host, directory);
  if (settings.prepare.trim()) {
    await runPrepareCommand(folder, directory, signal);
    await adoptPreparedDirectory(mirror, plan, git, record.claimedAt, signal);
  } else {
    const commit = await startCommit(mirror, plan);
    await cloneFromMirror(mirror, plan, directory, signal);
    const fill = async (): Promise<string[]> =>
      (record.notes = await checkOut(git, mirror, { ...plan, commit }, signal));
    if (!usesSnapshots(folder.host, settings, recipe)) await fill();
    else record.environment = await startFromSnapshot(preparation, { ...plan, recipe, git, commit }, fill, signal);
    record.published = [...record.published, commit];
  }
  record.start = await git.commit('HEAD');
  const isMerged = async (branch: string) =>
    !!record.start && mirror.git.isAncestor(record.start, `refs/heads/${branch}`);
  record.ownSetup &&=
    plan.pull === undefined && ((await isMerged(plan.base)) || (await isMerged(plan.remote.defaultBranch)));
  await folder.save({ ...record, stage: 'made' });
}

async function runOperatorsSetup(preparation: Preparation, signal: AbortSignal): Promise<void> {
  const { host, spec } = preparation.folder;
  if (!spec.settings.setup.trim()) return;
  const { failure, output } = await runSetup(preparation, spec.settings.setup.replaceAll('\r\n', '\n'), signal);
  if (failure) throw commandFailure(host, `The setup command ${failure}.`, output);
}

function listNotes({ folder, confinement }: Preparation): string[] {
  const { notes, environment } = folder.record;
  const cure = `Mend it if your work needs it. \`sh ${confinement.inside('config')}/setup.sh\` runs it again.`;
  return environment?.failure ? [`${environment.failure}\n${cure}`, ...notes] : notes;
}
