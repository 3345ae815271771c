import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { LocalRepository } from '../../../src/plugins/local/repository.js';
import { git, makeCheckout } from './checkout.js';

let root, main;
beforeEach(() => {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'local-')));
  main = makeCheckout(join(root, 'my 项目'));
});
afterEach(() => rmSync(root, { recursive: true }));

/** Does what a run does: borrows HEAD, commits on it elsewhere, and brings the branch back. */
async function roundTrip(folder) {
  const repository = await LocalRepository.at(folder);
  const origin = await repository.createOrigin(join(root, 'origin.git'));
  const work = join(root, 'work');
  git(root, 'clone', '--quiet', '--no-local', origin.path, work);
  writeFileSync(join(work, 'logo.bin'), Buffer.from([0, 1, 2]));
  writeFileSync(join(work, 'windows.txt'), 'The patch ends with this line.\r\n');
  git(work, 'add', '.');
  git(work, 'commit', '--quiet', '-m', 'Add the logo');
  git(work, 'push', '--quiet', 'origin', 'HEAD:refs/heads/agent/logo');
  return { branch: await repository.addBranch(origin, 'agent/logo'), patch: await origin.readPatch('agent/logo') };
}

function cloned(...options) {
  git(main, 'config', 'uploadpack.allowFilter', 'true');
  git(root, 'clone', '--quiet', '--no-local', ...options, `file://${main}`, 'clone');
  return join(root, 'clone');
}

test.each([
  ['a detached HEAD', () => (git(main, 'checkout', '--quiet', 'HEAD~'), main)],
  ['a linked worktree', () => (git(main, 'worktree', 'add', '--quiet', '../linked', 'HEAD~'), join(root, 'linked'))],
  ['a shallow clone', () => cloned('--depth=1')],
  ['a partial clone', () => cloned('--filter=blob:none')],
])('in %s, the branch grows from HEAD and its patch applies', async (_, make) => {
  const folder = make();
  const before = git(folder, 'rev-list', '--count', 'HEAD');
  const { branch, patch } = await roundTrip(folder);
  expect(git(folder, 'rev-parse', `${branch}~`)).toBe(git(folder, 'rev-parse', 'HEAD'));
  expect(git(folder, 'rev-list', '--count', 'HEAD')).toBe(before);
  writeFileSync(join(root, 'work.patch'), patch);
  git(folder, 'apply', '--index', join(root, 'work.patch'));
  expect(git(folder, 'diff', '--cached', branch)).toBe('');
});

test.each([
  ['agent/logo', 'agent/logo-2'],
  ['agent/logo/old', 'agent/logo-2'],
  ['agent', 'agent-logo'],
])('beside the branch %s, which stays as it is, the new one is %s', async (taken, expected) => {
  git(main, 'branch', taken);
  expect((await roundTrip(main)).branch).toBe(expected);
  expect(git(main, 'rev-parse', taken)).toBe(git(main, 'rev-parse', 'HEAD'));
});

test('a folder that is no repository, or one with no commit, is refused with the cure', async () => {
  await expect(LocalRepository.at(root)).rejects.toThrow(/is not in a git repository/);
  git(root, 'init', '--quiet');
  await expect(LocalRepository.at(root)).rejects.toThrow(/no commit to start from/);
});
