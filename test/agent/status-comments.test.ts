import { afterEach, expect, jest, test } from '@jest/globals';
import { pino } from 'pino';
import { describeStatusPlace, updateStatusComments } from '../../src/agent/status-comments.js';
import { entryKey } from '../../src/domain/executor/transcript.js';
import { endTicket } from '../../src/domain/ticket/stage.js';
import { newPull } from '../../src/domain/ticket/state.js';
import { withSummary } from '../../src/domain/ticket/status.js';
import { beginTurn } from '../../src/domain/ticket/turn.js';
import { limits } from '../domain/ticket/states.js';
import { cleanUps, pullOn, signal, started } from '../plugins/github/rig.js';
import { openStore } from '../support/store.js';

afterEach(() => void jest.restoreAllMocks());

/** A Ticket whose turn has just begun, on the stand-in GitHub and the real store, with a clock that can be put forward. */
async function working(origin?: string) {
  const { github, agent } = await started();
  const store = await openStore({ file: ':memory:' }, agent.secrets);
  cleanUps.push(() => store.close());
  const sources = [agent.source, { name: 'chat' }];
  const services = { store, secrets: agent.secrets, sources, forges: [agent.forge], log: pino({ enabled: false }) };
  const issue = github.oldIssue('reporter', 'A typo.');
  const thread = origin ?? agent.follow(issue);
  const id = await store.tickets.add('eval', {
    name: 'a',
    title: 'A',
    repository: 'acme/widgets',
    thread,
    mandate: {},
  });

  let ahead = 0;
  const realNow = Date.now.bind(Date);
  jest.spyOn(Date, 'now').mockImplementation(() => realNow() + ahead);
  const change = async (next) => store.checkpoints.save(next((await store.tickets.get(id)).state));
  await change((state) => beginTurn(state, limits, Date.now()));
  let step = 0;
  return {
    github,
    agent,
    issue,
    change,
    shown: (on = issue) => github.agentComments(on).map(({ body }) => body),
    place: async () => describeStatusPlace(services, await store.tickets.get(id)),
    after: (seconds) => {
      ahead += seconds * 1000;
      return updateStatusComments(services, id, signal());
    },
    reports: async (summary) => {
      const call = { ticket: id, transcript: 'main', step: ++step, index: 0 };
      const calls = [{ id: 'a', name: 'report', arguments: JSON.stringify({ status: 'progress', summary }) }];
      await store.transcripts.append(call, entryKey.answer(step), { role: 'assistant', text: '', calls });
      await change((state) => withSummary({ ...state, steps: step }, call));
    },
  };
}

const ending = (outcome) => (state) => endTicket(state, outcome, Date.now());

test('a quick turn gets no status comment, and a long one gets one that ends with the outcome', async () => {
  const { after, shown, change } = await working();
  await after(25);
  expect(shown()).toEqual([]);
  await after(6);
  expect(shown()).toEqual([expect.stringMatching(/<!-- superagent:status .*\*\*Working\*\* · 0 steps · 3\d s/s)]);
  await change(ending('completed'));
  expect([await after(0), await after(10), await after(0)]).toEqual([false, false, true]);
  expect(shown()).toEqual([expect.stringContaining('**Done**')]);
});

test('a summary shows at once, the next after ten seconds, and counts alone after a minute', async () => {
  const { after, shown, reports, change } = await working();
  const textAfter = async (seconds) => after(seconds).then(() => shown().join());
  await reports('Found the cause.');
  expect(await textAfter(0)).toContain('> Found the cause.');
  await reports('Running the tests.');
  expect(await textAfter(5)).not.toContain('Running');
  expect(await textAfter(5)).toMatch(/Found the cause.*Running the tests/s);
  await change((state) => ({ ...state, steps: 9 }));
  expect(await textAfter(50)).toContain('2 steps');
  expect(await textAfter(10)).toContain('9 steps');
  expect(shown()).toHaveLength(1);
});

test('a summary notifies nobody, shows no secret, and is no Trigger', async () => {
  const { after, shown, reports, github, agent } = await working();
  await reports(`Asked @octocat and @acme/team about \`@types/node\`, me@example.com and ${github.token}.`);
  await after(0);
  expect(shown()[0]).toContain('@\u2060octocat and @\u2060acme/team about `@types/node`, me@example.com');
  expect(shown()[0]).not.toContain(github.token);
  await reports('More.');
  await after(10);
  expect(await agent.poll()).toEqual([]);
});

test('a comment that was stored though its answer was lost is found, and brought up to date', async () => {
  const { after, shown, github, change } = await working();
  github.faults.push({ match: /^POST .*comments$/, drop: true });
  await expect(after(30)).rejects.toThrow(/./);
  await change(ending('dropped'));
  for (const seconds of [30, 10]) await after(seconds);
  expect(shown()).toEqual([expect.stringContaining('**Dropped**')]);
});

test('a refusal is not tried again until there is news', async () => {
  const { after, shown, reports, github, change } = await working();
  github.faults.push({
    match: /^POST .*comments$/,
    status: 403,
    message: 'Unable to create comment: issue is locked.',
  });
  await reports('One.');
  await after(0);
  await after(0.1);
  expect(shown()).toEqual([]);
  await change(ending('completed'));
  await after(30);
  expect(shown()).toEqual([expect.stringContaining('One.')]);
});

test.each([
  ['edit', (comments) => (comments[0].body += '\n\nWe ship on Friday.')],
  ['deletion', (comments) => comments.pop()],
])('a person’s %s stays, and the Executor is told', async (_, act) => {
  const { after, shown, reports, github, place } = await working();
  await after(30);
  expect(await place()).toContain('goes into the status comment');
  act(github.comments);
  const theirs = shown();
  await reports('More.');
  for (const seconds of [10, 60]) await after(seconds);
  expect(shown()).toEqual(theirs);
  expect(await place()).toContain('edited or deleted');
});

test('it appears where a person waits for an answer', async () => {
  const { after, shown, github, agent, change } = await working();
  const pull = pullOn(github);
  await change((state) => ({ ...state, replyTo: { id: 'm', thread: agent.follow(pull) } }));
  await after(30);
  expect([shown().length, shown(pull).length]).toEqual([0, 1]);
});

test('a Ticket from a chat has its status comment on its pull request', async () => {
  const { after, shown, github, change, place } = await working('chat:room');
  expect(await place()).toBeUndefined();
  const pull = pullOn(github);
  await change((state) => ({ ...state, pulls: [newPull({ number: pull.number, branch: 'topic', own: true })] }));
  await after(30);
  expect(shown(pull)).toEqual([expect.stringContaining(`/pull/${pull.number} (open)`)]);
});

test('a stopped Ticket gets no new status comment', async () => {
  const { after, shown, reports, change } = await working();
  await reports('One.');
  await change(ending('stopped'));
  expect([await after(0), shown()]).toEqual([true, []]);
});
