import { RetryableError, PermanentError } from '../../domain/errors.js';
import type { Remote } from '../../ports/remote.js';
import { withTempFolder } from '../folders.js';
import type { Host } from '../host.js';
import { withSigningKey } from '../push/signing-key.js';
import { Git } from './git.js';

const TIMEOUT_MS = 30_000;
const OLDEST_GIT = [2, 34] as const;

async function requireGit(git: Git): Promise<void> {
  const [, major = '0', minor = '0'] = /(\d+)\.(\d+)/.exec((await git.find(['version'])) ?? '') ?? [];
  if (Number(major) > OLDEST_GIT[0] || (Number(major) === OLDEST_GIT[0] && Number(minor) >= OLDEST_GIT[1])) return;
  const found = major === '0' ? 'git was not found' : `git is version ${major}.${minor}`;
  throw new PermanentError(`${found} on this host. Install git ${OLDEST_GIT.join('.')} or later.`);
}

/** Tries git, the signing key and the remote's list of branches, and stores nothing. Throws what real work would. */
export async function checkAccess(host: Host, remote: Remote): Promise<void> {
  const git = new Git(host, '/');
  await requireGit(git);
  if (!remote.signCommit) await withTempFolder((folder) => withSigningKey(host, folder, async () => {}));
  const list = ['ls-remote', '--heads', '--', remote.url, `refs/heads/${remote.defaultBranch}`];
  const { ok, timedOut, stderr } = await git.attempt(list, { remote, timeoutMs: TIMEOUT_MS });
  if (timedOut) throw new RetryableError(`git had no answer from ${remote.repository} in ${TIMEOUT_MS / 1000} s.`);
  if (!ok) throw git.remoteFailure(remote, stderr);
}
