import { readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { RetryableError, PermanentError } from '../../src/domain/errors.js';
import { serveGit } from './git-server.js';
import { git, never, Site, makeSpec, until } from './site.js';

const mirrorPath = (site) => join(site.stateDir, 'mirrors', readdirSync(join(site.stateDir, 'mirrors'))[0]);

test('files are read from the default branch, through links that stay in the repository', async () => {
  const site = new Site({ files: { 'CLAUDE.md': '\uFEFFRules\n', 'docs/说明 a.md': 'x' } });
  symlinkSync('CLAUDE.md', join(site.clone, 'AGENTS.md'));
  symlinkSync(join(site.bare, 'config'), join(site.clone, 'out'));
  site.commit('main', { 'b.md': 'x' });
  site.commit('other', { 'other.md': 'x' });
  expect(await site.workspaces.listFiles(site.remote)).toEqual([
    'AGENTS.md',
    'CLAUDE.md',
    'b.md',
    'docs/说明 a.md',
    'out',
  ]);
  const paths = ['AGENTS.md', 'docs/说明 a.md', 'out', 'docs', 'other.md', '../config'];
  expect(await Promise.all(paths.map((path) => site.workspaces.readFile(site.remote, path)))).toEqual([
    'Rules\n',
    'x',
    undefined,
    undefined,
    undefined,
    undefined,
  ]);
});

test('an empty repository has no files', async () => {
  const site = new Site({ files: null });
  expect([await site.workspaces.listFiles(site.remote), await site.workspaces.readFile(site.remote, 'a.md')]).toEqual([
    [],
    undefined,
  ]);
});

test('refreshes that arrive during a fetch share one more, and an abort frees only its own caller', async () => {
  const site = new Site();
  const server = await serveGit(site);
  let release;
  server.fault = () => new Promise((resolve) => (release = resolve));
  const first = site.workspaces.refresh(site.remote, never);
  await until(() => release);
  const stop = new AbortController();
  const stopped = site.workspaces.refresh(site.remote, stop.signal);
  const later = Array.from({ length: 10 }, () => site.workspaces.refresh(site.remote, never));
  stop.abort(new Error('stopped'));
  await expect(stopped).rejects.toThrow('stopped');
  server.fault = undefined;
  release(false);
  await Promise.all([first, ...later]);
  expect(server.requests.filter((request) => request.startsWith('GET'))).toHaveLength(2);
});

test('a passing failure is a RetryableError and a lasting one a PermanentError', async () => {
  const site = new Site();
  const server = await serveGit(site);
  for (const [status, failure] of [
    [503, RetryableError],
    [429, RetryableError],
    [404, PermanentError],
    [403, PermanentError],
  ]) {
    server.fault = (_, response) => response.writeHead(status).end();
    await expect(site.workspaces.refresh(site.remote, never)).rejects.toThrow(failure);
  }
  server.fault = undefined;
  expect(await site.workspaces.listFiles(site.remote)).toEqual(['a.md']);
});

test('a lock that a killed git left is no obstacle after a restart', async () => {
  const site = new Site();
  await site.workspaces.refresh(site.remote, never);
  writeFileSync(join(mirrorPath(site), 'refs/heads/main.lock'), '');
  site.commit('main', { 'b.md': 'x' });
  site.boot();
  await site.workspaces.refresh(site.remote, never);
  expect(await site.workspaces.listFiles(site.remote)).toEqual(['a.md', 'b.md']);
});

test('a followed pull request is refreshed, and what a checkout borrows outlives its branch', async () => {
  const site = new Site();
  git(site.bare, 'update-ref', 'refs/pull/5/head', site.commit('topic', { 'topic.md': 'Topic' }));
  const workspace = await site.prepared({}, 1, { pull: 5 });
  git(site.bare, 'branch', '-D', 'topic');
  git(site.bare, 'update-ref', 'refs/pull/5/head', site.commit('topic/next', { 'next.md': 'x' }));
  await site.workspaces.refresh(site.remote, never);
  git(mirrorPath(site), 'gc');
  expect(
    await workspace.must('git fetch -q origin pull/5/head; git ls-tree --name-only FETCH_HEAD; git show HEAD:topic.md'),
  ).toBe('a.md\nnext.md\nTopic');
});

test('too little free disk is named, with the cure', async () => {
  const { workspaces, stateDir } = new Site();
  expect(await workspaces.diskProblem(makeSpec(1, { minFreeDiskMb: 1 }).settings)).toBeUndefined();
  expect(await workspaces.diskProblem(makeSpec(1, { minFreeDiskMb: 2 ** 40 }).settings)).toMatch(`free at ${stateDir}`);
});

test('a fetch of many branches leaves them packed, and a later one still updates and prunes them', async () => {
  const site = new Site();
  for (let branch = 0; branch < 120; branch++) git(site.bare, 'branch', `many-${branch}`, 'main');
  await site.workspaces.refresh(site.remote, never);
  expect(readdirSync(join(mirrorPath(site), 'refs/heads'))).toEqual([]);

  site.commit('main', { 'b.md': 'x' });
  git(site.bare, 'branch', '--delete', '--force', 'many-7');
  await site.workspaces.refresh(site.remote, never);
  expect(git(mirrorPath(site), 'show-ref')).toBe(git(site.bare, 'show-ref'));
});
