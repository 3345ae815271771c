import { Outage, Refusal } from '../domain/failure.js';
import type { Remote } from '../domain/remote.js';
import { Git } from './git.js';
import type { Host } from './host.js';

const PATIENCE_MS = 30_000;
const OLDEST_GIT = [2, 34] as const;

async function requireGit(git: Git): Promise<void> {
  const [, major = '0', minor = '0'] = /(\d+)\.(\d+)/.exec((await git.find(['version'])) ?? '') ?? [];
  if (Number(major) > OLDEST_GIT[0] || (Number(major) === OLDEST_GIT[0] && Number(minor) >= OLDEST_GIT[1])) return;
  const found = major === '0' ? 'git was not found' : `git is version ${major}.${minor}`;
  throw new Refusal(`${found} on this host. Install git ${OLDEST_GIT.join('.')} or later.`);
}

/** Asks the remote for its branches as a fetch would, and stores nothing. Throws what that fetch would throw. */
export async function reach(host: Host, remote: Remote): Promise<void> {
  const git = new Git(host, '/');
  await requireGit(git);
  const list = ['ls-remote', '--heads', '--', remote.url, `refs/heads/${remote.defaultBranch}`];
  const { ok, timedOut, stderr } = await git.attempt(list, { remote, timeoutMs: PATIENCE_MS });
  if (timedOut) throw new Outage(`git had no answer from ${remote.repository} in ${PATIENCE_MS / 1000} s.`);
  if (!ok) throw git.remoteFailure(remote, stderr);
}
