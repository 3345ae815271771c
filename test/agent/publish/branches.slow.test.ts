import { expect, test } from '@jest/globals';
import { publish } from '../../../src/agent/tools/publish.js';
import { commit, onPull, published, startTicket, TEXT } from './rig.js';

const branchOff = (name, start = 'origin/main') => `git checkout -q -b ${name} ${start}; ${commit(`${name}.md`)}`;

test('each local branch has its own pull request, through renames, a detached HEAD and a lost directory', async () => {
  const work = await published();
  await work.run(branchOff('b'));
  await expect(work.publish({})).rejects.toThrow('needs a title and a body');
  await work.publish();
  await work.run(`git checkout -q agent/task; ${commit('a2.md')}`);
  await work.publish({});
  await work.run(`git branch -m b renamed; ${branchOff('b')}; git mv b.md c.md; git commit -q --amend -m C`);
  await work.publish();
  await work.run(`git checkout -q renamed; git checkout -q --detach; ${commit('b2.md')}`);
  await work.publish({});
  await work.run(`git checkout -q --detach origin/main; ${commit('lost.md')}`);
  await expect(work.publish()).rejects.toThrow(/on no branch[^]*#3 is updated from the local branch renamed/);
  await work.loseDirectory(work.github.pulls[2]);
  await work.run('echo D > d.md; git add -A; git commit -q --amend -m D');
  expect(await work.publish({})).toMatch('in place of');
  await work.run(`git checkout -q agent/task--2; ${commit('b3.md')}`);
  await work.publish({});
  expect(work.proposals()).toEqual([
    'agent/task → main: a.md a2.md',
    'agent/task--2 → main: b.md b2.md b3.md',
    'agent/task--3 → main: c.md d.md',
  ]);
});

test('a branch on top of another goes into that one, and after a squash only its own commits go on', async () => {
  const work = await startTicket();
  await work.run(`${commit('a.md')}; ${branchOff('b', 'HEAD')}; git branch c agent/task; git checkout -q agent/task`);
  await work.publish();
  await work.run('git checkout -q b');
  expect(await work.publish()).toMatch('built on #2');
  expect(work.proposals()).toEqual(['agent/task → main: a.md', 'agent/task--2 → agent/task: b.md']);
  await work.squash(work.github.pulls[0], { 'a.md': 'a.md\n' });
  await work.run(`git checkout -q c; ${commit('c.md')}`);
  await work.publish();
  await work.run(`git checkout -q agent/task; ${commit('later.md')}`);
  expect(await work.publish()).toMatch('#2 was merged, so this is a new one');
  expect(work.proposals().slice(2)).toEqual(['agent/task--3 → main: c.md', 'agent/task--4 → main: later.md']);

  await work.run(branchOff('fifth'));
  await work.publish();
  await work.run(branchOff('sixth'));
  await expect(work.publish()).rejects.toThrow('at most 5');
});

test('another branch’s commits are proposed only on purpose, and each piece of advice works', async () => {
  const work = await startTicket();
  work.github.git.commit('develop', { 'unreleased.md': 'Later\n', '.github/workflows/new.yml': 'on: push\n' });
  work.github.git.commit('release', { 'release.md': 'Soon\n' });
  await work.run(`git reset -q --hard origin/develop; ${commit('a.md')}`);
  await expect(work.publish()).rejects.toThrow('publish with base "develop"');
  await expect(work.publish({ ...TEXT, base: 'dev' })).rejects.toThrow(/no branch dev .*develop/);
  await expect(work.publish({ ...TEXT, base: 'develop~1' })).rejects.toThrow('not a name');
  expect(await work.publish({ ...TEXT, base: 'origin/develop', closes: true })).toMatch('only a merge into main');
  expect(work.proposals()).toEqual(['agent/task → develop: a.md']);

  await work.obey(work.publish({ base: 'main' }));
  expect(await work.publish({ base: 'main' })).toMatch('closes #1 when it is merged');
  await work.run('git merge -q --no-ff --no-edit origin/release');
  await work.publish({});
  expect(work.proposals()).toEqual(['agent/task → main: a.md release.md']);
});

test('a guest adds to the pull request from any branch on top of it, and is told what went nowhere', async () => {
  const work = await startTicket({ open: onPull });
  expect(await work.publish({})).toMatch('Nothing new was pushed');
  expect((await work.load()).state.pulls[0].pushed).toEqual([]);
  await work.run(`${commit('a.md')}; ${branchOff('b', 'HEAD')}`);
  await expect(work.publish({ base: 'other' })).rejects.toThrow('its base stays main');
  expect(await work.publish()).toMatch('your title, body went nowhere');
  await work.run(branchOff('c'));
  expect(await work.publish({ ...TEXT, closes: true })).toMatch('It closes nothing');
  expect(work.proposals()).toEqual(['topic → main: a.md b.md topic.md', 'agent/task → main: c.md']);
  expect(work.origin.title).toBe('A change');
});

test('a Ticket from release 0.1.0 goes on with its pull request, whose texts are known from its calls', async () => {
  const work = await startTicket();
  await work.run(branchOff('fix'));
  await work.publish();
  for (const { key } of await work.store.publishedBranches.list()) await work.store.publishedBranches.delete(key);
  const calls = [{ id: 'a', name: 'publish', arguments: JSON.stringify(TEXT) }];
  await work.store.transcripts.append({ ticket: work.id, transcript: 'main' }, 'a', { role: 'assistant', calls });
  const [pull] = work.github.pulls;
  Object.assign(pull, { title: 'Theirs', body: pull.body.replace(' by @octocat', '') });
  await work.run(commit('b.md'));
  expect(await work.publish({ title: 'New', body: 'Newer.' })).toMatch('edited its title, and');
  expect(pull).toMatchObject({ title: 'Theirs', body: expect.stringContaining('Newer.') });
  expect(work.proposals()).toEqual(['agent/task → main: b.md fix.md']);
});

test('no pull request is opened over a close that is still unread, but one that was opened is not lost', async () => {
  const work = await startTicket();
  await work.run(commit('a.md'));
  await work.store.subscriptions.addDeliveries(work.id, [{ id: 'closed', kind: 'closed' }]);
  await expect(work.publish()).rejects.toThrow('#1 has just been closed');
  await work.change((state) => ({ ...state, applied: 1, inbox: [{ id: 'closed', kind: 'closed' }] }));
  await expect(work.publish()).rejects.toThrow('#1 has just been closed');
  expect(work.github.git.sha('agent/task')).toBeUndefined();

  await work.change((state) => ({ ...state, inbox: [] }));
  const { text } = await work.attempt(publish, TEXT, 'crash');
  await work.store.subscriptions.addDeliveries(work.id, [{ id: 'again', kind: 'closed' }]);
  expect((await work.publish(TEXT, 'crash')).split('\n')[0]).toBe(text.split('\n')[0]);
  expect([work.github.pulls.length, (await work.load()).state.pulls.length]).toEqual([1, 1]);
});

test('commits count as untried until a publish of their branch, even a refused one', async () => {
  const work = await startTicket();
  expect(await work.untried()).toBeUndefined();
  await work.run(`${commit('a.md')}; ${branchOff('b')}; ${commit('.github/workflows/ci.yml')}`);
  expect(await work.untried()).toMatch('on agent/task, b that');
  await expect(work.publish()).rejects.toThrow('protectedPaths');
  expect(await work.untried()).toMatch('on agent/task that');
  await work.run('git checkout -q agent/task');
  await work.publish();
  expect(await work.untried()).toBeUndefined();
  await work.run(`git checkout -q --detach; ${commit('c.md')}`);
  expect(await work.untried()).toMatch('on HEAD that');
});

test.each([
  ['a protected branch', (github) => ((github.protectedBranches = ['topic']), onPull(github))],
  [
    'a fork',
    (github) => {
      const fork = github.fork('stranger');
      fork.git.commit('topic', { 'topic.md': 'Topic\n' });
      return github.openPull('stranger', { head: 'topic', fork });
    },
  ],
])('on a pull request from %s, commits are not held against the Executor', async (_, open) => {
  const work = await startTicket({ open });
  await work.run(commit('a.md'));
  expect(await work.untried()).toBeUndefined();
  await expect(work.publish()).rejects.toThrow('Put what you would change in your answer');
});
