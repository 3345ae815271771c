import { existsSync } from 'node:fs';
import { PermanentError } from '../../domain/errors.js';
import type { Checkout } from '../../ports/workspace.js';
import { removeTree } from '../folders.js';
import { cloneFromMirror, checkOut, checkoutNotes, originUrl, startCommit } from '../git/checkout.js';
import { Git } from '../git/git.js';
import type { Mirror } from '../git/mirror.js';
import { chooseBranch } from '../push/free-branch.js';
import type { Jobs } from '../sandbox/jobs.js';
import { adoptPreparedDirectory, releaseWorktree } from './adopt.js';
import { commandFailure, killPrepareCommand, runPrepareCommand } from './prepare-command.js';
import { type DirectoryRecord, type TicketFolder } from './ticket-folder.js';

const SETUP_TIMEOUT_MS = 1_800_000;

export interface Preparation {
  folder: TicketFolder;
  mirror: Mirror;
  jobs: Jobs;
  killAll: () => Promise<void>;
}

export function isPrepared({ folder, mirror }: Preparation): boolean {
  const record = folder.find();
  return record?.stage === 'ready' && existsSync(folder.directory(record.directory)) && existsSync(mirror.path);
}

/** Goes through the record's stages, from wherever an earlier attempt got to. */
export async function prepare(preparation: Preparation, checkout: Checkout, signal: AbortSignal): Promise<void> {
  const { folder, mirror } = preparation;
  await mirror.refresh(checkout.remote, signal, checkout.pull);
  // A restored backup may have lacked only the mirror.
  if (isPrepared(preparation)) return;
  const earlier = folder.find();
  const isCurrent = earlier?.stage === 'made' && earlier.prepare === folder.spec.settings.prepare;
  const isMade = isCurrent && existsSync(folder.directory(earlier.directory));
  await preparation.killAll();
  if (!isMade) {
    await removeDirectory(folder);
    await makeDirectory(preparation, checkout, signal);
  }
  await runSetup(preparation, signal);
  await folder.save({ ...folder.record, stage: 'ready', ownSetup: false });
}

export async function removeDirectory(folder: TicketFolder): Promise<void> {
  const record = folder.find();
  if (!record) return;
  const directory = folder.directory(record.directory);
  if (record.stage === 'claimed' && record.prepare.trim()) {
    await killPrepareCommand(folder);
    await releaseWorktree(new Git(folder.host, directory), record.claimedAt);
  }
  await removeTree(directory);
}

async function makeDirectory({ folder, mirror }: Preparation, checkout: Checkout, signal: AbortSignal): Promise<void> {
  const { settings } = folder.spec;
  const directory = folder.directory(settings.directory);
  if (existsSync(directory)) {
    throw new PermanentError(
      `${directory} exists, and is not this Ticket’s. Move it away or change the directory setting.`,
    );
  }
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
  };
  await folder.save(record);
  const git = new Git(folder.host, directory);
  const { remote, branch, newBranch } = checkout;
  const remoteBranch = newBranch ? await chooseBranch(folder, mirror.git, newBranch, remote.defaultBranch) : branch;
  const plan = { ...checkout, remoteBranch };
  if (settings.prepare.trim()) {
    await runPrepareCommand(folder, directory, signal);
    await adoptPreparedDirectory(mirror, plan, git, record.claimedAt, signal);
  } else {
    const commit = await startCommit(mirror, plan);
    await checkOut(await cloneFromMirror(mirror, plan, directory, signal), branch, commit, signal);
    record.published = [...record.published, commit];
  }
  record.start = await git.commit('HEAD');
  record.ownSetup &&= checkout.pull === undefined && (await mirror.isMerged(record.start));
  await folder.save({ ...record, stage: 'made', notes: await checkoutNotes(git) });
}

async function runSetup({ folder, jobs, killAll }: Preparation, signal: AbortSignal): Promise<void> {
  const { setup } = folder.spec.settings;
  if (!setup.trim()) return;
  const id = `setup-${Date.now()}`;
  try {
    await jobs.startUnchecked(id, setup.replaceAll('\r\n', '\n'));
    const job = await jobs.await(id, SETUP_TIMEOUT_MS, signal);
    if (job.state === 'exited' && job.exitCode === 0) return;
    const what = { running: 'ran for more than 30 minutes', killed: 'was killed', lost: 'was lost', exited: 'failed' };
    throw commandFailure(folder.host, `The setup command ${what[job.state]}.`, job.output);
  } catch (error) {
    await killAll();
    throw error;
  }
}
