import { expect, test } from '@jest/globals';
import { askRouterModel } from '../../../src/agent/eval/router-model.js';
import { NoAnswer } from '../../../src/agent/model/errors.js';
import { RetryableError } from '../../../src/domain/errors.js';
import { toHandedBack } from '../../../src/domain/trigger/trigger.js';
import { failOnFullDisk } from '../../support/full-disk.js';
import { accept, call } from '../../support/model.js';
import { message, policy, THREAD } from '../../support/triggers.js';
import { never } from '../../workspace/site.js';
import { Rig, startModel } from '../rig.js';

function ask(rig, candidate, rest) {
  const tickets = [
    { id: 4, title: 'Footer', thread: THREAD, state: { stage: 'working' }, mandate: { scope: 'The footer.' } },
  ];
  const question = { messages: [message()], rules: policy().rules, tickets, ...rest };
  return askRouterModel(
    rig.services,
    { ...question, candidate: { thread: THREAD, strength: 'explicit', purpose: 'start', ...candidate } },
    never,
  );
}

test('the router gets one tool and the Triggers last, and its usage counts', async () => {
  const rig = await Rig.start();
  rig.history.messages = [message({ id: 'c0', text: 'The heading is misspelt.' }), message()];
  rig.model.router = () => accept('typo');
  expect(await ask(rig)).toMatchObject({ decision: 'accept', name: 'typo' });
  const [{ text, tools, body }] = rig.model.requests;
  expect([tools, body.model]).toEqual([['decide'], 'worker-model']);
  expect(text).toMatch(/copy-fixes.*Ticket 4 on #1, working.*misspelt.*Explicit.*> Please fix it\.$/s);
  expect(text.match(/Please fix it/g)).toHaveLength(1);
  expect((await rig.store.usage.today()).outputTokens).toBe(20);
});

test.each([
  [{ strength: 'inferred' }, 'only if the work falls plainly under a rule'],
  [{ purpose: 'watch' }, 'its Ticket has it already'],
])('it is told what %j allows, also when the Thread cannot be read', async (candidate, words) => {
  const rig = await Rig.start();
  rig.source.history = () => Promise.reject(new RetryableError('Down.'));
  await ask(rig, candidate, { messages: [message({ text: 'long '.repeat(100_000) })] });
  expect(rig.model.requests[0].text).toContain(words);
  expect(rig.model.requests[0].text.length).toBeLessThan(20_000);
});

test('it is told why a message was handed back', async () => {
  const rig = await Rig.start();
  await ask(rig, {}, { messages: [toHandedBack(message(), 4, 'Billing is another matter.')] });
  expect(rig.model.requests[0].text).toMatch(/Ticket 4 will not do.*> Billing is another matter.*> Please fix it\.$/s);
});

test.each([
  ['Accept it.', 'it wrote “Accept it.”'],
  [call('decide', '{"decision": "acc'), 'not JSON'],
  [call('decide', { decision: 'maybe', reason: '' }), 'at decision'],
])('the answer %j is no answer, and the error says “%s”', async (answer, why) => {
  const rig = await Rig.start();
  rig.model.router = () => answer;
  const error = await ask(rig).catch((thrown) => thrown);
  expect([error instanceof NoAnswer, error.message]).toEqual([true, expect.stringContaining(why)]);
});

test('an answer that meets a full disk is held past the router’s timeout, and counted once', async () => {
  const rig = await Rig.start();
  await rig.configure('eval', { timeoutSeconds: 2 });
  rig.model.router = () => accept('typo');
  failOnFullDisk(rig.store, [1, 2, 3]);
  expect(await ask(rig)).toMatchObject({ decision: 'accept' });
  expect([rig.model.requests.length, (await rig.store.usage.today()).outputTokens]).toEqual([1, 20]);
});

test('a router that does not answer in time is an outage', async () => {
  const rig = await Rig.start();
  await rig.configure('eval', { timeoutSeconds: 0.1 });
  rig.model.router = () => new Promise(() => {});
  await expect(ask(rig)).rejects.toThrow(new RetryableError('The model did not answer within 0.1 s.'));
});

test('the router can have a provider of its own, which never gets the Executor’s key', async () => {
  const [rig, other] = [await Rig.start(), await startModel()];
  await rig.configure('eval', { model: 'router-model', baseUrl: other.url, reasoningEffort: 'low' });
  await expect(ask(rig)).rejects.toMatchObject({ name: 'PermanentError', code: 'keyUnset' });
  rig.env.ROUTER_KEY = other.key;
  await rig.configure('eval', { apiKeyVariable: 'ROUTER_KEY' });
  await ask(rig);
  expect(other.requests[0].body).toMatchObject({ model: 'router-model', reasoning_effort: 'low' });
  expect([rig.model.requests, rig.services.secrets.mask(other.key)]).toEqual([[], '[secret]']);
});

test('a list of rules that is no list names none, and the Verdict stands', async () => {
  const rig = await Rig.start();
  rig.model.router = () => call('decide', { decision: 'accept', reason: 'Work.', rules: { 'copy-fixes': true } });
  expect(await ask(rig)).toMatchObject({ decision: 'accept', rules: null });
});
