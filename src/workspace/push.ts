import { mkdir } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { Outage, Refusal } from '../domain/failure.js';
import { takeWork } from './bundle.js';
import { assertBranchName } from './checkout.js';
import type { Confinement } from './confinement.js';
import { Git } from './git.js';
import type { Mirror } from './mirror.js';
import { added, assertNoProtectedChange, assertPublishable, type Range } from './push-content.js';
import { assertRespectsOthers } from './push-history.js';
import { removeTree } from './ticket-folder.js';
import type { Push } from './workspace.js';

export interface Pushed {
  head: string;
  previous: string | undefined;
}

/** Takes the directory's HEAD into a scratch repository, checks it there, and pushes it from there. */
export async function push(
  confinement: Confinement,
  mirror: Mirror,
  request: Push,
  signal: AbortSignal,
): Promise<Pushed> {
  const { folder } = confinement;
  const { remote, branch, after } = request;
  if (branch === remote.defaultBranch || branch === request.base) {
    throw new Refusal(`The agent never pushes to ${branch}. Its work goes to a branch of its own.`);
  }
  await mirror.refresh(remote, signal);
  const [base, tip] = await Promise.all([
    mirror.git.commit(`refs/heads/${request.base}`),
    mirror.git.commit(`refs/heads/${branch}`),
    assertBranchName(mirror.git, branch),
  ]);
  if (!base) throw new Refusal(`${remote.repository} has no branch ${request.base} to merge this work into.`);

  const git = new Git(folder.host, join(folder.path('scratch'), 'push.git'));
  await removeTree(git.folder);
  await mkdir(git.folder, { recursive: true });
  try {
    // Where the merged head was never fetched and its branch is gone, the last push is the nearest to it.
    const merged = after ? [after, ...(tip ? [] : [...folder.record.published, ...request.pushed].slice(-1))] : [];
    const head = await takeWork(
      confinement,
      mirror,
      { base: { name: request.base, commit: base }, tip, merged },
      git,
      signal,
    );
    const { lastPush } = folder.record;
    const isRepeat = lastPush?.branch === branch && lastPush.head === tip && !request.pushed.includes(lastPush.head);
    if (head === tip && isRepeat) return { head, previous: lastPush.previous };
    if ((await git.attempt(['merge-base', '--is-ancestor', head, base])).ok) {
      throw new Refusal(
        `There is nothing to publish: HEAD has no commit that ${request.base} lacks. Commit your work first.`,
      );
    }
    if (head === tip) return { head, previous: tip };

    const range = { head, base, tip };
    const { settings, author } = folder.spec;
    const pushed = isRepeat ? [...request.pushed, lastPush.head] : request.pushed;
    await assertRespectsOthers(git, mirror, range, { branch, pushed, own: folder.record.own, email: author.email });
    await assertPublishable(git, range, signal);
    await assertNoProtectedChange(git, range, settings.protectedPaths);

    const own = new Set([...folder.record.own, ...(await git.lines(['rev-list', ...added(range)]))]);
    await folder.save({ ...folder.record, own: [...own], lastPush: { branch, head, previous: tip } });
    await send(git, request, range, signal);
    await folder.save({ ...folder.record, published: [...folder.record.published.slice(-100), head] });
    // So that `git fetch origin` shows the push. It has happened, whatever becomes of this.
    await mirror.refresh(remote, signal).catch(() => undefined);
    return { head, previous: tip };
  } finally {
    await removeTree(git.folder);
  }
}

/** The lease makes the remote refuse if the branch has moved since it was checked. */
async function send(git: Git, { remote, branch }: Push, { head, tip }: Range, signal: AbortSignal): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const options = ['--porcelain', `--force-with-lease=${ref}:${tip ?? ''}`];
  if (isAbsolute(remote.url)) options.push('--receive-pack=git -c receive.denyCurrentBranch=refuse receive-pack');
  const sent = await git.attempt(['push', ...options, '--', remote.url, `${head}:${ref}`], { remote, signal });
  if (sent.ok) return;

  // A push can be stored though its answer was lost.
  const listed = await git.attempt(['ls-remote', '--', remote.url, ref], { remote, signal });
  const now = listed.stdout
    .split('\n')
    .find((line) => line.endsWith(`\t${ref}`))
    ?.split('\t')[0];
  if (now === head) return;
  if (listed.ok && now !== tip) throw new Outage(`${branch} moved while it was being pushed.`);
  const rejection = /\[(remote )?rejected\].*/.exec(sent.stdout)?.[0];
  if (!rejection) throw git.remoteFailure(remote, sent.stderr);
  const reason = git.reason([...(sent.stderr.match(/^remote: .*/gm) ?? []), rejection].join('\n'));
  if (/internal (server )?error/i.test(reason))
    throw new Outage(`${remote.repository} failed during the push: ${reason}`);
  throw new Refusal(`${remote.repository} refused the push to ${branch}. Your commits are still here.\n${reason}`);
}
