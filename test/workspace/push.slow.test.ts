import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { RetryableError } from '../../src/domain/errors.js';
import { SignInError } from '../../src/ports/sign-in.js';
import { serveGit } from './git-server.js';
import { git, never, SECRET, Site } from './site.js';
import { BRANCH, commit, ticket } from './ticket.js';

const WORKFLOW = '.github/workflows/ci.yml';

test.each([
  ['required', 'fix-#7'],
  ['required', 'a+b/修复$(x);'],
  ['off', BRANCH],
])('with the sandbox %s, HEAD goes to %s whatever the local branch is called', async (sandbox, branch) => {
  const site = new Site({ sandbox, branch: 'trunk' });
  const work = await ticket(site, branch);
  await work.must(`${commit('b.md')}; git checkout -q -B trunk; echo loose > loose.md`);
  const first = await work.publish();
  expect(first).toEqual({ branch, head: site.head(branch), previous: undefined });
  expect([site.files(branch), site.files('trunk')]).toEqual([['a.md', 'b.md'], ['a.md']]);
  await work.must(commit('c.md'));
  expect(await work.publish()).toEqual({ branch, head: site.head(branch), previous: first.head });
});

test('a repeated push gives the same result, and a later one with nothing new says that nothing moved', async () => {
  const work = await ticket(new Site());
  await work.must(commit('b.md'));
  const first = await work.push();
  expect(await work.publish()).toEqual(first);
  expect(await work.publish()).toEqual({ branch: BRANCH, head: first.head, previous: first.head });
});

test('the default branch, a bad name, no commits, unrelated history and an unfinished merge are refused', async () => {
  const site = new Site();
  const work = await ticket(site);
  await expect(work.push()).rejects.toThrow(/nothing to publish/);
  await work.must(commit('b.md'));
  await expect(work.push({ branch: 'main' })).rejects.toThrow(/never pushes to main/);
  await expect(work.push({ branch: 'a:refs/heads/main' })).rejects.toThrow(/not a name/);
  await expect(work.push({ base: 'gone' })).rejects.toThrow(/no branch gone/);
  expect(await work.output('git push origin HEAD:main')).toMatch(/use the publish tool/);
  await work.must(`git checkout -q --orphan other; ${commit('c.md')}`);
  await expect(work.push()).rejects.toThrow(/share no history/);
  await work.must(`git merge -q --no-commit --allow-unrelated-histories ${BRANCH}`);
  await expect(work.push()).rejects.toThrow(/under way/);
  expect(git(site.bare, 'branch')).toBe('* main');
});

describe('other people’s work on the branch', () => {
  test('the Ticket may rewrite its own commits', async () => {
    const site = new Site();
    const work = await ticket(site);
    await work.must(`${commit('b.md')}; ${commit('c.md')}`);
    await work.publish();
    await work.must(`git reset -q --hard HEAD~2; ${commit('d.md')}`);
    await work.publish();
    expect(site.files(BRANCH)).toEqual(['a.md', 'd.md']);
  });

  test('a person’s commit survives, also once it lies under a head that the Ticket pushed', async () => {
    const site = new Site();
    const work = await ticket(site);
    await work.must(commit('b.md'));
    await work.publish();
    site.commit(BRANCH, { 'theirs.md': 'Theirs\n' });
    await work.must(commit('c.md'));
    await work.obey(work.push(), /commits by somebody else/);
    await work.publish();
    await work.must(`git reset -q --hard HEAD^1; ${commit('d.md')}`);
    await expect(work.push()).rejects.toThrow(/commits by somebody else/);
    expect(site.files(BRANCH)).toEqual(['a.md', 'b.md', 'c.md', 'theirs.md']);
  });

  test('a guest cannot amend the commit that it started from, even after a publish that pushed nothing', async () => {
    const site = new Site();
    const theirs = site.commit('topic', { 'theirs.md': 'Theirs\n' });
    const work = await ticket(site, 'topic');
    await work.publish();
    await work.must('git commit -q --amend -m Mine');
    await expect(work.push()).rejects.toThrow(/commits by somebody else/);
    expect(site.head('topic')).toBe(theirs);
  });

  test.each([
    ['its own branch', true],
    ['a colleague’s branch', false],
  ])('commits that a person dropped from %s do not come back, even by a merge', async (_, own) => {
    const site = new Site();
    if (!own) for (const file of ['b.md', 'dropped.md']) site.commit(BRANCH, { [file]: 'x\n' });
    const work = await ticket(site);
    if (own) await work.must(`${commit('b.md')}; ${commit('dropped.md')}`).then(() => work.publish());
    git(site.bare, 'update-ref', `refs/heads/${BRANCH}`, `refs/heads/${BRANCH}~1`);
    await work.must(commit('c.md'));
    await expect(work.push()).rejects.toThrow(/somebody rewrote/);
    site.commit(BRANCH, { 'theirs.md': 'Theirs\n' });
    await site.workspaces.refresh(site.remote, never);
    await work.must(`git pull -q origin ${BRANCH}`);
    await work.obey(work.push(), /Replay only your own/);
    await work.publish();
    expect(site.files(BRANCH)).toEqual(['a.md', 'b.md', 'c.md', 'theirs.md']);
  });
});

describe('after a merge', () => {
  async function merged(how, files = {}) {
    const site = new Site({ files: { 'a.md': 'A\n', ...files } });
    const work = await ticket(site);
    await work.must(`${commit('b.md', 'one')}; ${commit('b.md', 'two')}`);
    const { head } = await work.publish();
    if (how === 'squash') site.commit('main', { 'b.md': 'one\ntwo\n' });
    else git(site.bare, 'update-ref', 'refs/heads/main', head);
    git(site.bare, 'branch', '-D', BRANCH);
    return { site, work, next: { branch: 'agent/task-1-2', after: [head] } };
  }

  test.each(['fast-forward', 'squash'])('only the commits after a %s merge are published', async (how) => {
    const { site, work, next } = await merged(how);
    await work.must(commit('later.md'));
    await work.publish(next);
    await work.must(commit('last.md'));
    await work.publish(next);
    expect(git(site.bare, 'log', '--format=%s', `main..${next.branch}`)).toBe('Add last.md\nAdd later.md');
  });

  test('uncommitted changes stay, merged where the base changed the same file, and a conflict is told', async () => {
    const lines = (...words) => `${words.join('\n\n\n')}\n`;
    const { site, work, next } = await merged('squash', {
      'both.md': lines(1, 2),
      'clash.md': '1\n',
      'gone.md': '1\n',
    });
    git(site.clone, 'rm', 'gone.md');
    site.commit('main', { 'both.md': lines('base', 2), 'clash.md': 'base\n', 'new file.md': 'base\n' });
    await work.must(`${commit('later.md')}; echo loose >> later.md; echo loose > loose.md; git add loose.md`);
    await work.must('sed -i s/2/mine/ both.md; echo mine > clash.md');
    const { head, note } = await work.publish(next);
    expect(git(site.bare, 'diff', '--name-only', 'main', head)).toBe('later.md');
    expect(note).toMatch(/uncommitted changes to clash.md\. /);
    expect(await work.must('git rev-parse HEAD; git status --porcelain; cat both.md; grep -v "^[<=>]" clash.md')).toBe(
      `${head}\n M both.md\n M clash.md\n M later.md\nA  loose.md\n${lines('base', 'mine')}mine\nbase`,
    );
  });

  test.each([
    ['as it is checked out today', 'true'],
    ['in a directory that an earlier release made', 'rm .git/info/attributes'],
  ])('a file that is stored with CRLF against its attribute is no obstacle, %s', async (_, age) => {
    const site = new Site({ files: { 'build [1].bat': 'one\r\n', 'mixed.bat': 'one\r\ntwo\n' } });
    writeFileSync(join(site.clone, '.git/info/attributes'), '* -text');
    site.commit('main', { '.gitattributes': '*.bat text eol=crlf\n' });
    const work = await ticket(site);
    expect(await work.must('touch *.bat; git status --porcelain')).toBe('');
    const add = (file) => `echo x > ${file}; git add ${file}; git commit -qm 'Add ${file}'; touch *.bat`;
    await work.must(`${age}; ${add('b.md')}`);
    const { head } = await work.publish();
    site.commit('main', { 'b.md': 'x\n', 'build [1].bat': 'two\r\n' });
    await work.must(add('later.md'));
    const pushed = await work.publish({ branch: 'agent/next', after: [head] });
    expect([git(site.bare, 'diff', '--name-only', 'main', 'agent/next'), pushed.note]).toEqual(['later.md', undefined]);
    expect(await work.must('git rev-parse HEAD; cat build*')).toBe(`${pushed.head}\ntwo`);
  });

  test('the last push stands in for a merged head that was never fetched', async () => {
    const { site, work, next } = await merged('squash');
    await work.must(commit('later.md'));
    await work.push({ ...next, after: ['f'.repeat(40), ...next.after], pushed: [] });
    expect(git(site.bare, 'log', '--format=%s', `main..${next.branch}`)).toBe('Add later.md');
  });

  test('with no new commit there is nothing to publish', async () => {
    const { work, next } = await merged('squash');
    await expect(work.push(next)).rejects.toThrow(/nothing to publish/);
  });

  test('where the new commits do not replay, the directory stays as it was and the model is told how', async () => {
    const { site, work, next } = await merged('squash');
    site.commit('main', { 'b.md': 'other\n' });
    const head = await work.must(`${commit('b.md', 'three')}; git rev-parse HEAD`);
    await expect(work.push(next)).rejects.toThrow(`git rebase --onto origin/main ${next.after[0]}`);
    expect(await work.must('git status --porcelain; git rev-parse HEAD')).toBe(head);
  });
});

describe('what must not leave', () => {
  test('a secret in any commit is refused, in a file, a name or a message, and never enters the mirror', async () => {
    const site = new Site();
    const work = await ticket(site);
    const cases = [
      [`${commit('key.txt', SECRET)}; git rm -q key.txt; git commit -qm Remove`, 'key.txt holds a secret'],
      [`head -c 3000000 /dev/urandom > blob; ${commit('blob', btoa(SECRET))}`, 'blob holds a secret'],
      [`git commit -q --allow-empty -m 'Use ${SECRET}'`, 'the message of commit'],
      [`touch ${SECRET}; git add -A; git commit -qm Name`, 'the top folder holds a secret'],
    ];
    for (const [command, reason] of cases) {
      await work.must(`git reset -q --hard origin/main; ${command}`);
      await expect(work.push()).rejects.toThrow(reason);
    }
    expect((await work.run('git -C /run/superagent/mirror cat-file -e $(git rev-parse HEAD)')).exitCode).toBe(1);
    await work.must(
      `git reset -q --hard origin/main; head -c 3000000 /dev/urandom > blob; ${commit('key.txt', 'plain')}`,
    );
    await work.publish();
    expect(site.files(BRANCH)).toEqual(['a.md', 'blob', 'key.txt']);
  });

  test('its own change under a protected path is refused, be it an edit, a move or a revert', async () => {
    const site = new Site({ files: { 'a.md': 'A\n', [WORKFLOW]: 'one\n' } });
    site.commit(BRANCH, { [WORKFLOW]: 'theirs\n' });
    const work = await ticket(site);
    for (const change of [commit(WORKFLOW), `git mv ${WORKFLOW} moved.yml; git commit -qm Move`, 'git revert HEAD']) {
      await work.must(`git reset -q --hard origin/${BRANCH}; ${change}`);
      await expect(work.push()).rejects.toThrow(`you changed ${WORKFLOW}`);
    }
  });

  test('so is one to anything else that CI takes its steps from, by default', async () => {
    const work = await ticket(new Site());
    const paths = [
      '.circleci/config.yml',
      '.forgejo/workflows/a.yml',
      '.gitea/workflows/a.yml',
      '.github/actions/a/run.sh',
    ];
    await work.must([...paths, '.github/CODEOWNERS'].map((path) => commit(path)).join(';'));
    await expect(work.push()).rejects.toThrow(`you changed ${paths.join(', ')}, which`);
  });

  test('so is a change to an action that a workflow uses, wherever it lies', async () => {
    const site = new Site({ files: { [WORKFLOW]: 'steps:\r\n  - uses: ./tools/setup\r\n' } });
    const work = await ticket(site);
    await work.must(`${commit('tools/other.js')}; ${commit('tools/setup/main.js')}`);
    await expect(work.push()).rejects.toThrow('you changed tools/setup/main.js, which');
  });

  test('a change under a protected path that came from the base or a colleague is no obstacle', async () => {
    const site = new Site({ files: { 'a.md': 'A\n', [WORKFLOW]: 'one\n' } });
    site.commit(BRANCH, { '.github/workflows/theirs.yml': 'theirs\n' });
    const work = await ticket(site);
    site.commit('main', { [WORKFLOW]: 'two\n' });
    await site.workspaces.refresh(site.remote, never);
    await work.must(`${commit('b.md')}; git fetch -q origin; git merge -q origin/main`);
    await work.publish();
    expect(git(site.bare, 'show', `${BRANCH}:${WORKFLOW}`)).toBe('two');
  });

  test('a new LFS pointer is refused, since its file would be missing', async () => {
    const work = await ticket(new Site());
    await work.writeFile(
      'big.bin',
      Buffer.from(`version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 9\n`),
    );
    await work.must('git add -A; git commit -qm Big');
    await expect(work.push()).rejects.toThrow(/big.bin is a new Git LFS file/);
  });

  test('hooks and configuration that the Executor plants never run on the host', async () => {
    const site = new Site();
    const work = await ticket(site);
    const proof = join(site.root, 'ran-on-host');
    await work.must(`${commit('b.md')}
      for hook in pre-push reference-transaction; do printf '#!/bin/sh\ntouch ${proof}\n' > .git/hooks/$hook; chmod +x .git/hooks/$hook; done
      git config core.fsmonitor 'touch ${proof}; false'; git config filter.x.clean 'touch ${proof}; cat'; echo '* filter=x' > .gitattributes`);
    await work.publish();
    await Promise.all([work.diff('main'), work.hasUnpushedWork()]);
    expect(existsSync(proof)).toBe(false);
    // The control: git on the host does run what was planted.
    expect(() => git(join(site.stateDir, 'tickets/1/work/task-1'), 'ls-files', '--modified')).not.toThrow();
    expect(existsSync(proof)).toBe(true);
  });
});

describe('over HTTP', () => {
  async function served() {
    const site = new Site();
    const server = await serveGit(site);
    const work = await ticket(site);
    await work.must(commit('b.md'));
    return { site, server, work };
  }
  const isPush = (request) => request.url.endsWith('/git-receive-pack');

  test('a push that is stored and not answered is a success', async () => {
    const { site, server, work } = await served();
    server.fault = (request, response, store) => isPush(request) && (store(), response.destroy());
    expect(await work.push()).toEqual({ branch: BRANCH, head: site.head(BRANCH), previous: undefined });
  });

  test('a failing server and a refused token are both waited out', async () => {
    const { site, server, work } = await served();
    server.fault = (request, response) => isPush(request) && response.writeHead(502).end();
    await expect(work.push()).rejects.toThrow(RetryableError);
    await expect(work.push({ remote: { ...site.remote, token: 'a-wrong-token' } })).rejects.toThrow(SignInError);
    server.fault = undefined;
    expect((await work.push()).head).toBe(site.head(BRANCH));
  });

  test('a commit that arrives during the push survives', async () => {
    const { site, server, work } = await served();
    server.fault = (request) => {
      if (isPush(request)) site.commit(BRANCH, { 'theirs.md': 'Theirs\n' });
    };
    await expect(work.push()).rejects.toThrow(RetryableError);
    await expect(work.push()).rejects.toThrow(/commits by somebody else/);
    expect(site.files(BRANCH)).toEqual(['a.md', 'theirs.md']);
  });

  test('the remote’s reason for refusing reaches the model, and the work stays', async () => {
    const { site, work } = await served();
    writeFileSync(join(site.bare, 'hooks/pre-receive'), '#!/bin/sh\necho GH006: Protected branch >&2; exit 1', {
      mode: 0o755,
    });
    await expect(work.push()).rejects.toThrow(/refused the push[^]*GH006: Protected branch/);
    expect(await work.hasUnpushedWork()).toBe(true);
  });

  test('an abort ends a push before it is sent', async () => {
    const { site, server, work } = await served();
    const stop = new AbortController();
    server.fault = (request) => {
      if (request.url.endsWith('=git-receive-pack')) stop.abort(new Error('stopped'));
    };
    const request = { remote: site.remote, branch: BRANCH, base: 'main', pushed: [] };
    await expect(site.open().push(request, stop.signal)).rejects.toThrow('stopped');
    expect([site.head(BRANCH), await work.hasUnpushedWork()]).toEqual([undefined, true]);
  });
});

test('a push to a user’s own repository leaves a branch, and the working tree as it was', async () => {
  const site = new Site();
  site.remote.url = site.clone;
  git(site.clone, 'config', 'receive.denyCurrentBranch', 'updateInstead');
  git(site.clone, 'checkout', '-b', 'mine');
  const work = await ticket(site);
  await work.must(commit('a.md', 'more'));
  await expect(work.push({ branch: 'mine' })).rejects.toThrow(/checked out/);
  writeFileSync(join(site.clone, 'a.md'), 'Unsaved\n');
  const { head } = await work.publish();
  expect(git(site.clone, 'rev-parse', BRANCH)).toBe(head);
  expect([readFileSync(join(site.clone, 'a.md'), 'utf8'), git(site.clone, 'branch', '--show-current')]).toEqual([
    'Unsaved\n',
    'mine',
  ]);
  expect(await work.must(`git fetch -q origin; git rev-parse origin/${BRANCH}`)).toBe(head);
});

test('the diff and the unpushed work follow what is committed, loose and pushed', async () => {
  const site = new Site();
  const work = await ticket(site);
  expect([await work.diff('main'), await work.hasUnpushedWork()]).toEqual(['', false]);
  await work.must('echo loose > new.md');
  expect(await work.hasUnpushedWork()).toBe(true);
  await work.must(`${commit('b.md')}; echo later > later.md`);
  expect((await work.diff('main')).match(/^\+\w.*/gm)).toEqual(['+b.md', '+later', '+loose']);
  expect(await work.must('git status --porcelain; rm later.md')).toBe('?? later.md');
  expect(await work.hasUnpushedWork()).toBe(true);
  await work.publish();
  git(site.bare, 'branch', '-D', BRANCH);
  await site.workspaces.refresh(site.remote, never);
  expect(await work.hasUnpushedWork()).toBe(false);
  await work.must('yes | head -c 9000000 > huge.txt');
  expect(await work.diff('main')).toMatch(/left out.\]\n$/);
});
