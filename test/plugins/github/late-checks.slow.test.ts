import { expect, test } from '@jest/globals';
import { pullOn, started } from './rig.js';

const DAY = 86_400_000;
const failures = (triggers) => triggers.filter(({ result }) => result === 'failed');

async function withQuietPulls(many) {
  const { github, agent } = await started();
  github.clockSkewMs = -DAY;
  pullOn(github);
  for (let count = 0; count < many - 2; count++) github.openPull('my-agent', { head: 'topic' });
  const pull = pullOn(github, 'last');
  const oldRun = github.finishCheck(pull, { conclusion: 'success' });
  for (let count = 0; count < 150; count++) github.finishCheck('main', { conclusion: 'success' });
  github.clockSkewMs = 0;
  for (const each of github.pulls) agent.follow(each, new Date(Date.now() - DAY));
  await agent.poll();
  return { github, agent, pull, oldRun };
}

test('among 1,000 quiet pull requests, a failed Actions run is seen in the next poll, for a few requests', async () => {
  const { github, agent, pull } = await withQuietPulls(1000);
  github.finishCheck(pull, { conclusion: 'failure' });
  github.requests.length = 0;
  expect(failures(await agent.poll())).toMatchObject([{ pull: 1000 }]);
  const count = (route) => github.requests.filter(({ path }) => route.test(path)).length;
  expect(count(/actions\/runs$/)).toBe(3);
  expect(count(/pulls\/\d+$/)).toBeLessThanOrEqual(26);
});

test('an old run that is started again is found, though the list has it far back', async () => {
  const { github, agent, pull, oldRun } = await withQuietPulls(60);
  github.updateCheck(oldRun, null);
  await agent.poll();
  github.updateCheck(oldRun, 'failure');
  expect(failures(await agent.poll())).toMatchObject([{ pull: pull.number }]);
});

test('a run that failed while the agent was down is found under many later ones', async () => {
  const { github, agent, pull } = await withQuietPulls(60);
  github.finishCheck(pull, { conclusion: 'failure' });
  for (let count = 0; count < 150; count++) github.finishCheck('main', { conclusion: 'success' });
  github.clockSkewMs = 3_600_000;
  agent.restart();
  expect(failures(await agent.poll())).toMatchObject([{ pull: pull.number }]);
});

test.each([
  ['Actions', /^$/],
  ['another CI', /actions\/runs/],
])(
  'with %s, a failure on the default branch is seen once, after its head has moved and across a restart',
  async (_, match) => {
    const { github, agent } = await started({ observeCi: true });
    github.faults.push({ match, status: 404, lasting: true });
    const [first, slow] = [github.git.sha('main'), github.finishCheck('main', { name: 'slow' })];
    await agent.poll();
    const between = github.git.commit('main', { 'a.md': 'a' });
    github.finishCheck('main', { name: 'quick', conclusion: 'failure' });
    github.git.commit('main', { 'b.md': 'b' });
    expect(await agent.poll()).toMatchObject([{ head: between, thread: `github:acme/widgets@${between}` }]);
    agent.restart();
    github.updateCheck(slow, 'failure');
    expect([await agent.poll(), await agent.poll()]).toMatchObject([[{ head: first, observed: true }], []]);
  },
);

test('what failed on a merged branch, or on a fork’s branch of the same name, is not the default branch’s', async () => {
  const { github, agent } = await started({ observeCi: true });
  await agent.poll();
  const pull = pullOn(github);
  github.finishCheck(pull, { conclusion: 'failure' });
  const { check_suite } = github.finishCheck(pull, { name: 'fork', conclusion: 'failure' });
  Object.assign(check_suite, { head_branch: 'main', head_repository: { id: 99 } });
  github.git.commit('main', { 'a.md': 'a' });
  github.closePull('maintainer', pull, { merged: true });
  expect(failures(await agent.poll())).toEqual([]);
});
