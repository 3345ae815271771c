import { expect, test } from '@jest/globals';
import { createIntake } from '../../../src/activities/intake.js';
import { Secrets } from '../../../src/domain/text/secrets.js';
import { signedHeaders } from '../../support/github/github.js';
import { openStore } from '../../support/store.js';
import { message } from '../../support/triggers.js';
import { cleanUps, pullOn, signal, started } from './rig.js';

const OLD = 'acme/widgets';
const NEW = 'other/gadgets';

/** An agent that has seen a request and follows a pull request. */
async function atWork() {
  const { github, agent } = await started({}, { GITHUB_WEBHOOK_SECRET: 'a-webhook-secret' });
  const issue = github.openIssue('octocat', '@my-agent go');
  const pull = pullOn(github);
  const thread = agent.follow(pull);
  await agent.poll();
  return { github, agent, issue, pull, thread };
}

test.each([
  ['while it runs', { restart: false, setting: OLD, ids: true }],
  ['with the setting left alone', { restart: true, setting: OLD, ids: true }],
  ['with the setting updated', { restart: true, setting: NEW, ids: true }],
  ['before its id was stored', { restart: true, setting: OLD, ids: false }],
  ['before its id was stored, with the setting updated', { restart: true, setting: NEW, ids: false }],
])(
  'a repository that is transferred %s keeps its Threads, and repeats no request',
  async (_, { restart, setting, ids }) => {
    const { github, agent, issue, pull, thread } = await atWork();
    if (!ids) for (const key of agent.cursors.keys()) if (/:id:|:pin$|:alias-of$/.test(key)) agent.cursors.delete(key);
    github.rename(NEW);
    github.comment('octocat', issue, 'And this.');
    github.finishCheck(pull, { conclusion: 'failure', log: 'It broke.' });
    agent.settings.config.repository = setting;
    if (restart) {
      github.clockSkewMs = 600_000;
      agent.restart();
      expect(await agent.source.check()).toBeNull();
    }

    const news = await agent.poll();
    expect(news).toMatchObject([
      { kind: 'comment', repository: OLD, thread: `github:${OLD}#1` },
      { kind: 'check', thread },
    ]);
    await agent.source.send({ key: 'a', thread, text: 'Done.' }, signal());
    expect(github.agentComments(pull)).toHaveLength(1);
    expect(await agent.source.detail(news[1])).toContain('It broke.');
    expect(await agent.forge.remote(OLD)).toMatchObject({ repository: OLD, url: `${github.url}/${NEW}.git` });
    expect(await agent.forge.findPull(OLD, 'topic')).toMatchObject({ number: pull.number, fork: false });
    expect(await agent.read(OLD, `repos/${NEW}/issues/1`)).toContain('go');
    expect(await agent.forge.lastingName!(NEW)).toBe(OLD);
    expect(await agent.source.lookUp!(`${github.url}/${NEW}/issues/1`)).toMatchObject({ id: `${OLD}#1` });
  },
);

test('a post that is the first to meet a new name arrives, also where a write is redirected with 301', async () => {
  const { github, agent, pull, thread } = await atWork();
  github.rename(NEW);
  const location = `${github.url}/repos/${NEW}/issues/${pull.number}/comments`;
  github.faults.push({ match: /^POST/, status: 301, headers: { location } });
  await agent.source.send({ key: 'a', thread, text: 'Done.' }, signal());
  expect(github.agentComments(pull)).toHaveLength(1);
});

test('a delivery under the new name is heard', async () => {
  const { github, agent, issue } = await atWork();
  github.rename(NEW);
  const comment = github.comment('octocat', issue, 'And this.');
  const body = JSON.stringify({ action: 'created', comment, repository: github.repository() });
  await agent.webhook(new Headers(signedHeaders({ event: 'issue_comment', body, id: 'a' }, 'a-webhook-secret')), body);
  expect(agent.stored('comment')).toMatchObject([{ thread: `github:${OLD}#1` }]);
});

test('a repository that takes the old name gets Threads of its own, and earlier Tickets stay with theirs', async () => {
  const { github, agent, pull, thread } = await atWork();
  github.rename(NEW);
  const successor = github.addRepository(OLD);
  agent.restart();
  await agent.source.check();
  successor.openIssue('octocat', '@my-agent go');
  const [request] = await agent.poll();
  expect(request.thread).toBe(`github:${OLD}~2#1`);
  for (const to of [thread, request.thread]) await agent.source.send({ key: to, thread: to, text: 'Done.' }, signal());
  expect([github.agentComments(pull).length, successor.comments.length]).toEqual([1, 1]);
});

test('the store gives the names that work and cursors were kept under', async () => {
  const store = await openStore({ file: ':memory:' }, new Secrets());
  cleanUps.push(() => store.close());
  const intake = createIntake(store, { notifyRouter: async () => {} });
  await intake.add([OLD, NEW, NEW].map((repository, index) => message({ id: `m${index}`, repository })));
  for (const key of [`github:${OLD}:start`, 'feishu:cursor']) await intake.saveCursor(key, 1);
  expect([await intake.repositories(), await intake.cursorKeys('github:')]).toEqual([
    [NEW, OLD],
    [`github:${OLD}:start`],
  ]);
});
