import { expect, test } from '@jest/globals';
import { git, Site } from './site.js';
import { commit, ticket } from './ticket.js';

const fresh = (more) => ({
  name: 'task-1',
  count: 1,
  used: [],
  since: new Date(Date.now() - 5000).toISOString(),
  ...more,
});

test.each(['main', 'agent'])('beside a branch agent the work is pushed, with %s as the default one', async (branch) => {
  const site = new Site({ branch });
  site.commit('agent', { 'theirs.md': 'Theirs\n' });
  const work = await ticket(site);
  await work.must(commit('b.md'));
  expect(await work.push({ branch: fresh() })).toEqual({ branch: 'agent-task-1', head: site.head('agent-task-1') });
});

test('somebody’s branch is neither started from nor pushed to, and a lost directory finds the Ticket’s own', async () => {
  const site = new Site();
  const theirs = site.commit('agent/task-1', { 'theirs.md': 'Theirs\n' });
  const newBranch = fresh();
  const push = (workspace) =>
    workspace.push({ remote: site.remote, branch: newBranch, base: 'main', pushed: [] }, new AbortController().signal);
  const first = await site.prepared({}, 1, { newBranch });
  await first.must(commit('b.md'));
  const pushed = await push(first);
  expect([pushed.branch, site.files(pushed.branch)]).toEqual(['agent/task-1--2', ['a.md', 'b.md']]);
  expect(await push(first)).toEqual(pushed);

  await first.remove();
  const second = await site.prepared({}, 1, { newBranch });
  await second.must(commit('c.md'));
  expect(await push(second)).toMatchObject({ branch: pushed.branch, previous: pushed.head });
  expect(site.head('agent/task-1')).toBe(theirs);
});

test.each(['required', 'off'])('a path is no address to git, with the sandbox %s', async (sandbox) => {
  const site = new Site({ sandbox, state: 'C# a:b/%20 ?[x]*;"\'\\ $HOME/é' });
  const work = await ticket(site);
  await work.must(commit('b.md'));
  const { head } = await work.publish();
  site.commit('main', { 'b.md': 'b.md\n', 'theirs.md': 'Theirs\n' });
  await work.must(commit('c.md'));
  await work.publish({ branch: 'agent/next', after: [head] });
  expect(git(site.bare, 'log', '--format=%s', 'main..agent/next')).toBe('Add c.md');
  expect(await work.must('git fetch -q origin; git rev-parse origin/agent/next')).toBe(site.head('agent/next'));
  expect([await work.diff('main'), await work.hasUnpushedWork()]).toEqual([expect.stringContaining('+c.md'), false]);
});
