import { afterEach, describe, expect, jest, test } from '@jest/globals';
import { RetryableError } from '../../src/domain/errors.js';
import { decide, report } from '../support/model.js';
import { until } from '../support/until.js';
import { useAgent } from './agent.js';
import { ALLOWED, STRANGER } from './outside.js';

const agent = useAgent();
afterEach(() => jest.restoreAllMocks());

const TO_AGENT = { addressee: 'agent' };
const noEvalIsOpen = () => until('no Eval is open', async () => !(await agent.store.evals.list()).length, 60);

/** A request whose Eval waits for the router's model until the function that this gives is called. */
async function openEval() {
  const [thread, gate] = [agent.newThread(), agent.gate()];
  const model = jest.spyOn(agent.model, 'router');
  model.mockImplementation(() => gate.opened.then(() => decide('ignore', { answer: 'It is done already.' })));
  await agent.say(thread, '@agent Is it done?', TO_AGENT);
  await until('the model is asked', () => model.mock.calls.length, 60);
  return async () => {
    gate.open();
    await noEvalIsOpen();
    return { answers: agent.source.on(thread), modelCalls: model.mock.calls.length };
  };
}

const ANSWERED_ONCE = { answers: ['It is done already.'], modelCalls: 1 };

test('a router that is terminated during an Eval is started again, and answers once', async () => {
  const finish = await openEval();
  await agent.client.workflow.getHandle('router').terminate();
  expect(await agent.startMissingSingletons()).toContain('router');
  expect(await finish()).toEqual(ANSWERED_ONCE);
});

test('a router continues as new though an Eval is open, and the next run answers once', async () => {
  const finish = await openEval();
  const router = agent.client.workflow.getHandle('router');
  const { runId } = await router.describe();
  while ((await router.describe()).runId === runId)
    await Promise.all(Array.from({ length: 50 }, () => agent.control.notifyRouter()));
  expect((await agent.client.workflow.getHandle('router', runId).describe()).status.name).toBe('CONTINUED_AS_NEW');
  expect(await finish()).toEqual(ANSWERED_ONCE);
});

test.each([
  ['fails', () => Promise.reject(new RetryableError('Bad gateway.'))],
  ['hangs', (gate) => gate.opened.then(() => Promise.reject(new RetryableError('Timed out.')))],
])('a Source that %s holds up neither another Source nor a stop, and loses nothing', async (_, outage) => {
  const ticket = await agent.ask([report('question')]);
  await ticket.reaches('awaiting-answer');
  const gate = agent.gate();
  const calls = ['members', 'acknowledge', 'history'].map((name) =>
    jest.spyOn(agent.source, name).mockImplementation(() => outage(gate)),
  );
  const waiting = await agent.say(agent.newThread(), '@agent Hello?', TO_AGENT);
  await until('its routing meets the outage', () => calls[0].mock.calls.length);

  await ticket.hears('@agent stop', TO_AGENT);
  const inChat = await agent.ask([report('ready')], `feishu:oc_team/om_${ticket.id}`, { scope: 'other' });
  await Promise.all([ticket.reaches('stopped'), inChat.reaches('completed')]);
  expect(await agent.store.triggers.routing(waiting)).toBeFalsy();

  jest.restoreAllMocks();
  gate.open();
  await until('the request is routed', () => agent.store.triggers.routing(waiting), 60);
  await noEvalIsOpen();
});

test('a sender’s unaddressed messages within seconds share one Eval, which a mention does not wait for', async () => {
  const thread = agent.newThread();
  jest.spyOn(agent.model, 'router').mockReturnValue(decide('ignore'));
  const first = await agent.say(thread, 'The heading is wrong.', { observed: true });
  await until('it is routed', () => agent.store.triggers.routing(first), 60);
  const second = await agent.say(thread, 'The footer too.', { observed: true });
  const mention = await agent.say(thread, '@agent Hello.', TO_AGENT);
  await until('the mention is routed', () => agent.store.triggers.routing(mention), 60);
  await noEvalIsOpen();
  const decisions = await agent.store.decisions.list({ limit: 5 }, { thread });
  expect(decisions.map(({ triggers }) => triggers)).toEqual([[first, second], [mention]]);
});

test('once the day’s budget is spent the router’s model is not called, and who asks is told why', async () => {
  await agent.store.usage.add({ inputTokens: 10, cachedTokens: 0, outputTokens: 0, cost: 0 });
  await agent.configure('executor', { maxTokensPerDay: 10 });
  const model = jest.spyOn(agent.model, 'router');
  const thread = agent.newThread();
  await agent.say(thread, '@agent Please fix it.', TO_AGENT);
  await until('an answer', () => agent.source.on(thread).length, 60);
  await noEvalIsOpen();
  expect(agent.source.on(thread)).toEqual([expect.stringMatching(/^I have not acted on this.*(budget|limit)/)]);
  expect(model).not.toHaveBeenCalled();
});

describe('a stranger’s message that is attached to a Ticket', () => {
  async function attachUnder(followUps) {
    const admission = { comments: { unlistedAddressed: 'explicit' } };
    await agent.configure('policy', { sources: { github: { allowed: [{ id: ALLOWED.id }], admission, followUps } } });
    const ticket = await agent.ask([report('question'), report('waiting')]);
    await ticket.reaches('awaiting-answer');
    jest.spyOn(agent.model, 'router').mockReturnValue(decide('attach', { ticket: ticket.id }));
    await agent.say(agent.newThread(), '@agent Make it red.', { ...TO_AGENT, sender: STRANGER });
    return ticket;
  }

  test('wakes it where followUps lets anyone', async () => {
    const ticket = await attachUnder('anyone');
    await ticket.reaches('waiting');
    expect(ticket.requests.at(-1).text).toContain('Make it red.');
  });

  test.each(['writers', 'allowed'])('is only untrusted context where followUps is %s', async (followUps) => {
    const state = await (await attachUnder(followUps)).until('it has the message', ({ applied }) => applied);
    expect(state).toMatchObject({ stage: 'awaiting-answer', inbox: [{ kind: 'context', trusted: false }] });
  });
});
