import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseCallArguments } from '../../../src/agent/model/ask.js';
import { NoAnswer } from '../../../src/agent/model/errors.js';
import { ROUTER_PROBE } from '../../../src/agent/model/probe.js';
import { normalizeCalls } from '../../../src/domain/executor/calls.js';
import { readChat } from '../../../src/plugins/openai/chat-stream.js';
import { CALL, chunk, counted, OK, piece, startProvider } from '../../agent/model/provider.js';
import { Rig } from '../../agent/rig.js';

const LS = { name: 'bash', arguments: '{"command":"ls"}' };
const PWD = { name: 'bash', arguments: '{"command":"pwd"}' };
const END = chunk({}, 'stop');
const USAGE = counted({ prompt_tokens: 10, completion_tokens: 2 });
const WHOLE = { choices: [{ message: { tool_calls: [{ function: LS }, { function: PWD }] }, finish_reason: 'stop' }] };

test.each([
  ['no finish_reason before [DONE]', [CALL, 'done'], [LS]],
  ['no finish_reason before the usage', [CALL, USAGE], [LS]],
  ['“null” for no finish_reason', [chunk({}, 'null'), ...OK], [LS]],
  ['another word for the end', [CALL, chunk({}, 'end_turn')], [LS]],
  ['arguments as an object', [piece({}, { name: 'bash', arguments: { command: 'ls' } }), END], [LS]],
  ['arguments encoded twice', [piece({}, { ...LS, arguments: JSON.stringify(LS.arguments) }), END], [LS]],
  [
    'an index on the first piece alone',
    [piece({ index: 0 }, { name: 'bash' }), piece({}, { arguments: LS.arguments }), END],
    [LS],
  ],
  ['a call that is sent again whole', [CALL, ...OK], [LS]],
  ['calls with no index and no id', [piece({}, LS), piece({}, PWD), END], [LS, PWD]],
  ['the older function_call', [chunk({ function_call: LS }, 'function_call')], [LS]],
  ['a message in place of deltas', [WHOLE], [LS, PWD]],
  ['one JSON body in place of a stream', { json: WHOLE }, [LS, PWD]],
])('an answer with %s is read as meant', async (_, events, calls) => {
  expect(normalizeCalls((await (await startProvider(events)).ask()).calls)).toMatchObject(calls);
});

test('content in typed parts is its text, without the thinking', async () => {
  const thinking = { type: 'thinking', thinking: [{ type: 'text', text: 'Hm.' }] };
  const events = [chunk({ content: [thinking, { type: 'text', text: 'Look' }] }), chunk({ content: 'ing.' }, 'stop')];
  expect((await (await startProvider(events)).ask()).text).toBe('Looking.');
});

test('calls and reasoning blocks come out whole wherever they are split and however they interleave', async () => {
  const pieces = fc.array(fc.tuple(fc.nat(2), fc.string()), { minLength: 1 });
  const property = fc.asyncProperty(pieces, async (list) => {
    const indexes = [...new Set(list.map(([index]) => index))];
    const detail = (index, fields) => chunk({ reasoning_details: [{ type: 'reasoning.text', index, ...fields }] });
    const events = [
      ...indexes.map((index) => piece({ index, id: `id${index}` }, { name: 'bash' })),
      ...list.flatMap(([index, text]) => [
        detail(index, { text, signature: '' }),
        piece({ index }, { arguments: text }),
      ]),
      ...indexes.map((index) => detail(index, { signature: `signed${index}` })),
    ];
    const { answer } = await readChat(events, 'chat');
    const texts = indexes.map((index) => list.flatMap(([at, text]) => (at === index ? text : [])).join(''));
    expect(answer.calls.map((call) => call.arguments)).toEqual(texts);
    expect(answer.reasoning.fields.reasoning_details).toEqual(
      indexes.map((index, at) => ({ type: 'reasoning.text', index, text: texts[at], signature: `signed${index}` })),
    );
  });
  await fc.assert(property, { seed: 1 });
});

test('thinking blocks with no index end at their signature, and encrypted ones stay apart', async () => {
  const thinking = (fields) => ({ type: 'thinking', ...fields });
  const hidden = (data) => ({ type: 'redacted_thinking', data });
  const blocks = [
    thinking({ thinking: 'One' }),
    thinking({ thinking: '.', signature: 's1' }),
    thinking({ thinking: 'Two.' }),
    thinking({ thinking: 'Two.', signature: 's2' }),
    hidden('x'),
    hidden('y'),
  ];
  const { answer } = await readChat(
    blocks.map((block) => chunk({ thinking_blocks: [block] })),
    'chat',
  );
  expect(answer.reasoning.fields.thinking_blocks).toEqual([
    thinking({ thinking: 'One.', signature: 's1' }),
    ...blocks.slice(3),
  ]);
});

test.each([
  ['no end at all', [CALL], /broke off/],
  ['half a call before [DONE]', [piece({}, { name: 'bash', arguments: '{"comm' }), 'done'], /broke off/],
  ['the provider’s own failure', [CALL, chunk({}, 'insufficient_system_resource')], /provider .* failed/],
  ['a failure that a later stop follows', [CALL, chunk({}, 'network_error'), END], /provider .* failed/],
  ['an error in its choice', [CALL, { choices: [{ error: { code: 502, message: 'Gone.' } }] }], /Gone/],
  ['a content filter', [CALL, chunk({}, 'content_filter')], /provider .* filtered/],
  ['a reason that nobody knows', [CALL, chunk({}, 'sensitive')], /provider .*\(sensitive\)/],
])('an answer with %s is an outage', async (_, events, message) => {
  await expect((await startProvider(events)).ask()).rejects.toMatchObject({
    name: 'RetryableError',
    message: expect.stringMatching(message),
  });
});

test('keep-alive comments are a sign of life', async () => {
  const provider = await startProvider(
    async (_, response) => {
      for (const end = Date.now() + 1500; Date.now() < end; await sleep(20)) response.write(': keep-alive\n\n');
      return OK;
    },
    { silenceSeconds: 1 },
  );
  expect((await provider.ask()).calls).toHaveLength(1);
});

test('a request goes through with more patience than Node’s fetch has', async () => {
  expect((await (await startProvider(OK, { silenceSeconds: 900 })).ask()).calls).toHaveLength(1);
});

async function ticketAt(answer, settings) {
  const provider = await startProvider(answer);
  const rig = await Rig.start({ settings: { baseUrl: provider.baseUrl, ...settings } });
  return { provider, rig: await rig.ask([]) };
}

const PROGRESS = { name: 'report', arguments: '{"status":"progress","summary":"Going."}' };
const incomplete = (reason, output) => [
  { type: 'response.incomplete', response: { status: 'incomplete', incomplete_details: { reason }, output } },
];

test.each([
  ['chat', [piece({ index: 0 }, PROGRESS), piece({ index: 1 }, PROGRESS), chunk({}, 'length')]],
  [
    'responses',
    incomplete(
      'max_output_tokens',
      ['a', 'b'].map((call_id) => ({ type: 'function_call', call_id, ...PROGRESS })),
    ),
  ],
])('of a %s answer that the output limit cut, the last call is not run', async (api, events) => {
  const { rig } = await ticketAt(events, { api });
  expect((await rig.run()).map(({ effect }) => effect?.kind)).toEqual(['reported', undefined]);
  expect((await rig.results())[1]).toContain('output limit');
});

test('a cut answer with no call is told why too, and the router’s cut call decides nothing', async () => {
  const provider = await startProvider([chunk({ content: 'I will n' }, 'length')]);
  await provider.ask({ entries: [await provider.ask()] });
  expect(provider.bodies[1].messages.slice(1).map(({ content }) => content)).toEqual([
    'I will n',
    expect.stringContaining('output limit'),
  ]);
  provider.answer = () => [piece({}, { name: 'decide', arguments: '{"ok":true}' }), chunk({}, 'length')];
  const answer = await provider.ask();
  expect(() => parseCallArguments(ROUTER_PROBE.tools[0], answer)).toThrow(NoAnswer);
});

test('filtered answers are paid for and never stored, and the fifth in a row names the filter', async () => {
  const { rig } = await ticketAt([CALL, chunk({}, 'content_filter'), USAGE]);
  for (let attempt = 1; attempt < 5; attempt++) await expect(rig.answerStep()).rejects.toThrow(NoAnswer);
  await expect(rig.answerStep()).rejects.toMatchObject({ name: 'PermanentError', code: 'filtered' });
  expect(await rig.entries('assistant')).toEqual([]);
  expect((await rig.store.tickets.get(rig.ticket)).usage.inputTokens).toBe(50);
});
