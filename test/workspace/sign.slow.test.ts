import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { PermanentError } from '../../src/domain/errors.js';
import { signCommit } from '../../src/plugins/github/forge/signed-commits.js';
import { git, never, SECRET, Site } from './site.js';
import { BRANCH, commit, ticket } from './ticket.js';

/** A remote that refuses every new commit which its one trusted key has not signed. */
function requireSignatures(site, passphrase = '') {
  const [key, signers] = [join(site.root, 'C# key'), join(site.root, 'signers')];
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', passphrase, '-f', key]);
  writeFileSync(signers, `* ${readFileSync(`${key}.pub`, 'utf8')}`);
  git(site.bare, 'config', 'gpg.ssh.allowedSignersFile', signers);
  const hook = `#!/bin/sh
read old new ref
for commit in $(git rev-list $new --not --all); do
  [ "$(git log -1 --format=%ce $commit)" = person@example.com ] || git verify-commit $commit 2> /dev/null ||
    { echo Commits must have verified signatures. >&2; exit 1; }
done`;
  writeFileSync(join(site.bare, 'hooks/pre-receive'), hook, { mode: 0o755 });
  return key;
}

const history = (site, branch = BRANCH) =>
  git(site.bare, 'log', '--topo-order', '--format=%G? %s', `main..${branch}`).split('\n');

test('a key signs every push, the branch only grows, and the Executor’s own follows it', async () => {
  const site = new Site();
  const key = requireSignatures(site);
  const work = await ticket(site);
  await work.must(`${commit('b.md')}; ${commit('c.md')}; echo loose >> a.md`);
  await expect(work.push()).rejects.toThrow(/verified signatures[^]*SUPERAGENT_SIGNING_KEY/);

  // As a mounted secret is.
  chmodSync(key, 0o644);
  site.env.SUPERAGENT_SIGNING_KEY = key;
  const first = await work.publish();
  expect(await work.must('git rev-parse HEAD; git status --porcelain')).toBe(`${first.head}\n M a.md`);
  const theirs = site.commit(BRANCH, { 'theirs.md': 'Theirs\n' });
  await work.must(commit('b.md'));
  await work.obey(work.push(), /commits by somebody else/);
  const second = await work.publish();
  expect(git(site.bare, 'rev-parse', `${second.head}^1^`, `${second.head}^2`)).toBe(`${first.head}\n${theirs}`);
  expect(history(site).filter((line) => !line.startsWith('G '))).toEqual(['N Change theirs.md']);
  expect(await work.hasUnpushedWork()).toBe(false);

  site.commit('main', { 'a.md': 'A\nloose\n', 'b.md': 'b.md\nb.md\n', 'c.md': 'c.md\n', 'theirs.md': 'Theirs\n' });
  await work.must(commit('later.md'));
  await work.publish({ branch: 'agent/next', after: [second.head] });
  expect(history(site, 'agent/next')).toEqual(['G Add later.md']);
});

test('a branch that did not follow its signed copy still only adds to it', async () => {
  const site = new Site();
  site.env.SUPERAGENT_SIGNING_KEY = readFileSync(requireSignatures(site), 'utf8').replaceAll('\n', '\\n');
  const work = await ticket(site);
  const unsigned = await work.must(`${commit('b.md')}; git rev-parse HEAD`);
  const first = await work.push();
  await work.must(`git reset -q ${unsigned}`);
  expect(await work.publish()).toEqual(first);
  await work.must(`git reset -q ${unsigned}; ${commit('c.md')}`);
  expect(git(site.bare, 'rev-parse', `${(await work.publish()).head}^`)).toBe(first.head);
});

test('a key that cannot sign is named before any work', async () => {
  const site = new Site();
  const key = requireSignatures(site, 'a passphrase');
  for (const value of [key, `${key}.pub`, `${key}.missing`]) {
    site.env.SUPERAGENT_SIGNING_KEY = value;
    await expect(site.workspaces.checkAccess(site.remote)).rejects.toThrow(
      /^SUPERAGENT_SIGNING_KEY (cannot sign|is not)/,
    );
  }
});

/** GitHub's routes for git objects over the site's repository. It signs a commit only if that names nobody. */
function objectsApi(site, key) {
  const env = { PATH: process.env.PATH, GIT_INDEX_FILE: join(site.root, 'index') };
  const person = ['-c', 'user.name=agent', '-c', 'user.email=agent@example.com', '-c', 'gpg.format=ssh'];
  const run = (args, input) =>
    execFileSync('git', [...person, ...args], { cwd: site.bare, env, input })
      .toString()
      .trim();
  const blob = (content) => run(['hash-object', '-w', '--stdin'], content);
  const routes = {
    'git/blobs': ({ content, encoding }) => ({ sha: blob(Buffer.from(content, encoding)) }),
    'git/trees': ({ base_tree, tree }) => {
      run(['read-tree', base_tree]);
      const entries = tree.map(({ path, mode, sha, content }) => {
        expect([sha, content].filter((part) => part !== undefined)).toHaveLength(1);
        return sha === null ? `0 ${'0'.repeat(40)}\t${path}\n` : `${mode} ${sha ?? blob(content)}\t${path}\n`;
      });
      run(['update-index', '--index-info'], entries.join(''));
      return { sha: run(['write-tree']) };
    },
    'git/commits': ({ message, tree, parents, ...rest }) => {
      const verified = Object.keys(rest).length === 0;
      const options = [...parents.flatMap((parent) => ['-p', parent]), ...(verified ? [`-S${key}`] : [])];
      return { sha: run(['commit-tree', ...options, tree], message), verification: { verified } };
    },
  };
  const calls = [];
  const write = async (_, path, body, shape) => (
    calls.push(path),
    shape.parse(routes[path](JSON.parse(JSON.stringify(body))))
  );
  site.remote.signCommit = (draft) => signCommit({ write }, draft);
  return calls;
}

test('GitHub signs an App’s commits, with every kind of change, and gets nothing that the checks refuse', async () => {
  const site = new Site();
  const calls = objectsApi(site, requireSignatures(site));
  const work = await ticket(site);
  await work.must(commit('key.txt', SECRET));
  await expect(work.push()).rejects.toThrow(/holds a secret/);
  expect(calls).toEqual([]);

  const tree = await work.must(`git reset -q --hard HEAD^; git mv a.md moved.md; ln -s moved.md link; touch empty
    printf 'a\\0\\377' > binary; printf '\\357\\273\\277é\\r\\n' > 'run me'; chmod +x 'run me'; git add -A; git commit -qm Kinds
    git commit -q --allow-empty -m Theirs --author 'Ada <ada@example.com>'; git rev-parse HEAD^{tree}`);
  const first = await work.publish();
  expect(git(site.bare, 'log', '-1', '--format=%T %b', BRANCH)).toBe(`${tree} Co-authored-by: Ada <ada@example.com>`);
  site.commit('main', { 'base.md': 'Base\n' });
  await site.workspaces.refresh(site.remote, never);
  await work.must('git pull -q origin main');
  const { head } = await work.publish();
  expect(await work.must('git rev-parse HEAD HEAD^1 HEAD^2')).toBe([head, first.head, site.head('main')].join('\n'));
  expect(history(site).map((line) => line[0])).toEqual(['G', 'G', 'G']);
});

test('where the Forge will not sign, commits go unsigned, and a remote that refuses those is told why', async () => {
  const site = new Site();
  site.remote.signCommit = () => Promise.reject(new PermanentError('No such route.'));
  const work = await ticket(site);
  const head = await work.must(`${commit('b.md')}; git rev-parse HEAD`);
  expect((await work.publish()).head).toBe(head);
  requireSignatures(site);
  await work.must(commit('c.md'));
  await expect(work.push()).rejects.toThrow(/verified signatures[^]*No such route/);
});
