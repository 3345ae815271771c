import { expect, test } from '@jest/globals';
import { checkModels } from '../../../src/agent/model/check.js';
import { report } from '../../support/model.js';
import { Rig, startModel } from '../rig.js';
import { startProvider } from './provider.js';

const progress = report('progress');

/** A provider that streams `events` to every request, and keeps the requests. */
async function streaming(events, settings) {
  const { baseUrl, bodies } = await startProvider(events);
  return Object.assign(await (await Rig.start({ settings: { baseUrl, ...settings } })).ask([]), { bodies });
}

test('reasoning goes back under the name it came by, and calls with no index or a repeated id stay apart', async () => {
  const made = (id, rest) => ({ id, function: { name: 'skill', arguments: '{"name":"a"}' }, ...rest });
  const signed = { extra_content: { google: { thought_signature: 'sig' } } };
  const deltas = [
    { reasoning: 'Hm' },
    { reasoning: 'm.', reasoning_details: [{ data: 'x' }] },
    { tool_calls: [made('a', signed)] },
    { tool_calls: [made('b')] },
  ];
  const rig = await streaming([
    ...deltas.map((delta) => ({ choices: [{ delta }] })),
    { choices: [{ finish_reason: 'stop' }] },
  ]);
  await rig.run(3);
  const answers = rig.bodies[2].messages.filter(({ role }) => role === 'assistant');
  expect(answers[0]).toMatchObject({
    reasoning: 'Hmm.',
    reasoning_details: [{ data: 'x' }],
    tool_calls: [made('a', signed), made('b')],
  });
  expect(answers[0]).not.toHaveProperty('reasoning_content');
  expect(new Set(answers.flatMap(({ tool_calls }) => tool_calls.map(({ id }) => id))).size).toBe(4);
  expect((await rig.store.tickets.get(rig.ticket)).usage.inputTokens).toBeGreaterThan(1000);
});

test.each([
  ['chat', { error: { code: 502, message: 'Upstream died.' } }, 'RetryableError'],
  ['chat', { error: { code: 402, message: 'No credits.' } }, 'PermanentError'],
  [
    'responses',
    { type: 'response.failed', response: { error: { code: 'server_error', message: 'Oops.' } } },
    'RetryableError',
  ],
  ['responses', { type: 'error', code: 'context_length_exceeded', message: 'Too much.' }, 'LimitError'],
])('in a %s stream, %j is an %s', async (api, event, name) => {
  await expect((await streaming([event], { api })).answerStep()).rejects.toMatchObject({ name });
});

test('each status is an outage or a refusal with its cause', async () => {
  const rig = await (await Rig.start()).ask([]);
  for (const [fault, expected] of [
    [{ status: 408 }, { name: 'RetryableError' }],
    [
      { status: 429, message: 'Rate limit reached: 53100 of 60000 tokens used. Reduce the length.' },
      { name: 'RetryableError' },
    ],
    [
      { status: 503, headers: { 'retry-after-ms': '250' } },
      { name: 'RetryableError', retryAfterMs: 250 },
    ],
    [
      { status: 429, code: 'insufficient_quota' },
      { name: 'PermanentError', code: 'noBalance' },
    ],
    [{ status: 402 }, { name: 'PermanentError', code: 'noBalance' }],
    [
      { status: 401, message: 'Wrong key sk-te…' },
      { code: 'keyRefused', message: expect.not.stringContaining('sk-te') },
    ],
    [{ status: 400, message: 'Model Not Exist' }, { code: 'modelUnknown' }],
    [
      { status: 400, message: `Bad ${rig.model.key}` },
      { code: 'requestRefused', message: expect.stringContaining('Bad [secret]') },
    ],
  ]) {
    rig.model.faults.push({ role: 'executor', ...fault });
    await expect(rig.answerStep()).rejects.toMatchObject(expected);
  }
});

test('a second model at another provider takes over while the first is down', async () => {
  const second = await startModel();
  const fallback = { model: 'spare-model', baseUrl: second.url, apiKeyVariable: 'SPARE_KEY' };
  const rig = await (await Rig.start({ settings: { api: 'responses', fallback } })).ask([progress]);
  rig.env.SPARE_KEY = second.key;
  second.script('task', [progress, progress, progress]);
  await rig.run();
  rig.model.faults.push({ role: 'executor', status: 503 });
  await rig.run(2);
  expect([rig.model.requests.length, second.requests.map(({ step }) => step)]).toEqual([1, [1, 2]]);
  expect(second.requests[1].raw).not.toContain('sealed');
  expect(await rig.store.install.get('modelHealth')).toMatchObject({ state: 'running', code: 'fallback' });

  second.faults.push({ role: 'executor', status: 402 });
  await expect(rig.answerStep()).rejects.toMatchObject({
    name: 'RetryableError',
    message: expect.stringContaining('fallback failed too'),
  });
  await rig.answerStep();
  expect([rig.seen.step, rig.model.violations]).toEqual([3, []]);
});

test('a listed model is checked for free, and an alias with one request', async () => {
  const rig = await Rig.start();
  rig.env.OPENAI_BASE_URL = ` ${rig.model.url}/v1/chat/completions/ `;
  expect([await checkModels(rig.services), rig.model.requests.length]).toEqual([null, 0]);
  await rig.configure('eval', { model: 'alias' });
  expect([await checkModels(rig.services), await checkModels(rig.services), rig.model.requests.length]).toEqual([
    null,
    null,
    1,
  ]);
});

test.each([
  ['keyUnset', 'OPENAI_API_KEY', (rig) => delete rig.env.OPENAI_API_KEY],
  ['keyRefused', 'OPENAI_API_KEY', (rig) => (rig.env.OPENAI_API_KEY = 'wrong-key')],
  ['keyRefused', 'Copy it again', (rig) => (rig.env.OPENAI_API_KEY = '“sk-quoted”')],
  [
    'modelUnknown',
    'worker-model',
    ({ model }) => Object.assign(model, { models: [], faults: [{ role: 'summary', status: 404 }] }),
  ],
  ['unreachable', 'ECONNREFUSED', (rig) => rig.model.close()],
  ['addressInvalid', 'Begin it with', (rig) => (rig.env.OPENAI_BASE_URL = '127.0.0.1:1/v1')],
])('set-up finds %s, and names %s', async (code, words, spoil) => {
  const rig = await Rig.start();
  await spoil(rig);
  expect(await checkModels(rig.services)).toMatchObject({
    place: 'model',
    code,
    detail: expect.stringContaining(words),
  });
});

test('set-up finds that no model is chosen', async () => {
  expect(await checkModels((await Rig.start({ settings: { model: '' } })).services)).toMatchObject({
    code: 'modelUnset',
  });
});
