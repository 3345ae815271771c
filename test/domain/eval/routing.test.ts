import { describe, expect, test } from '@jest/globals';
import { addToBatch, emptyBatch } from '../../../src/domain/eval/batch.js';
import { limitOpenEvals, nextEvals } from '../../../src/domain/eval/queue.js';
import { isPlainStop, decideRouting } from '../../../src/domain/eval/routing.js';
import { message, policy, SENDERS } from '../../support/triggers.js';

const subscriber = (fields) => ({
  ticket: 1,
  role: 'own',
  isOrigin: true,
  outcome: null,
  spokeThere: false,
  mandateHolds: true,
  ...fields,
});

/** What each Ticket gets, and the Eval that follows. */
function routed(fields, { sender = 'allowed', trusted = true, subscribers = [{}] } = {}) {
  const facts = { policy: policy(), senders: [SENDERS[sender]], trusted, subscribers: subscribers.map(subscriber) };
  const { deliveries, evaluate } = decideRouting(message({ pull: 2, ...fields }), facts);
  return [
    ...deliveries.map(({ ticket, input }) => `${ticket}:${input.kind}`),
    ...(evaluate ? [evaluate.purpose] : []),
  ].join(' ');
}

const review = (approves, text = 'Words.') => ({ kind: 'review', review: { id: 'r', approves }, text });
const inline = (isReply) => ({
  kind: 'inline',
  review: { id: 'r', approves: false },
  inline: { root: 'c', isReply, place: 'a:1' },
});
const mention = { addressee: 'agent' };

describe('a message on a subscribed Thread', () => {
  test.each([
    ['an allowed person wakes the Ticket, and the router watches for a stop', {}, {}, '1:person watch'],
    ['a colleague wakes it with no Eval', {}, { sender: 'stranger' }, '1:person'],
    ['someone that followUps leaves out is context', mention, { sender: 'stranger', trusted: false }, '1:context'],
    ['talk to someone else is context', { addressee: 'other' }, {}, '1:context'],
    ['an approval with no text is context', review(true, ''), {}, '1:context'],
    ['a bot’s plain comment is context', mention, { sender: 'listedBot' }, '1:context'],
    ['a bot’s review is automated review', review(false), { sender: 'otherBot' }, '1:review'],
    ['so is its new inline thread', inline(false), { sender: 'otherBot' }, '1:review'],
    ['its reply in a thread is not', inline(true), { sender: 'otherBot' }, '1:context'],
    ['nor is its approval', review(true), { sender: 'otherBot' }, '1:context'],
    ['any message by a listed reviewer is', {}, { sender: 'reviewer' }, '1:review'],
    ['the newest Ticket owns it', {}, { subscribers: [{ ticket: 2 }, {}] }, '2:person 1:context watch'],
    ['a guest takes other talk as context', {}, { subscribers: [{ role: 'guest' }] }, '1:context'],
    ['a guest wakes at a mention', mention, { subscribers: [{ role: 'guest' }] }, '1:person watch'],
    [
      'a guest wakes where it spoke',
      inline(true),
      { subscribers: [{ role: 'guest', spokeThere: true }] },
      '1:person watch',
    ],
    [
      'a followed Thread can have a Ticket of its own',
      mention,
      { subscribers: [{ role: 'context' }] },
      '1:context start',
    ],
    ['a person resumes an ended Ticket with no Eval', {}, { subscribers: [{ outcome: 'merged' }] }, '1:person'],
    ['a bot does not', review(false), { sender: 'otherBot', subscribers: [{ outcome: 'merged' }] }, ''],
    [
      'a Mandate that no longer holds sends it to Eval',
      {},
      { subscribers: [{ outcome: 'merged', mandateHolds: false }] },
      'start',
    ],
    ['a stopped Ticket hears nothing', {}, { subscribers: [{ outcome: 'stopped' }] }, ''],
    [
      'a stop brings back no older Ticket',
      mention,
      { subscribers: [{ ticket: 2, outcome: 'stopped' }, { outcome: 'completed' }] },
      'start',
    ],
    ['what was handed back goes to Eval alone', { handedBackBy: 1 }, {}, 'start'],
    ['an allowed person’s plain stop reaches no Executor', { ...mention, text: '@agent stop' }, {}, 'stop'],
    ['nobody else’s stops anything', { ...mention, text: '@agent stop' }, { sender: 'stranger' }, '1:person'],
  ])('%s', (_, fields, facts, expected) => {
    expect(routed(fields, facts)).toBe(expected);
  });
});

test.each([
  ['an edit is a change', { kind: 'changed', message: 'm0' }, {}, 'change'],
  ['a bot’s is context', { kind: 'changed', message: 'm0' }, { sender: 'otherBot' }, 'context'],
  ['one from before the request is nothing', { kind: 'changed' }, { cameLater: true }, undefined],
  ['nor is one for an ended Ticket', { kind: 'changed' }, { outcome: 'merged' }, undefined],
  ['the close of an attached issue is a change', { kind: 'closed', pull: undefined }, { isOrigin: false }, 'change'],
  ['so is the merge of a followed pull request', { kind: 'merged' }, { role: 'context' }, 'change'],
  ['a pass while others run is context', { kind: 'check', result: 'passed' }, {}, 'context'],
  [
    'the last pass is a success',
    { kind: 'check', result: 'passed', allPassed: true, allFinished: true },
    {},
    'success',
  ],
  ['any other last result finishes them', { kind: 'check', result: 'cancelled', allFinished: true }, {}, 'finished'],
])('for a subscriber, %s', (_, fields, { sender = 'allowed', ...recipient }, kind) => {
  const { addressee: __, ...event } = message({ pull: 2, head: 'a', ...fields });
  const facts = { policy: policy(), senders: [SENDERS[sender]], subscribers: [subscriber(recipient)] };
  const { deliveries, evaluate } = decideRouting(event, facts);
  expect([deliveries[0]?.input.kind, evaluate]).toEqual([kind, undefined]);
});

test('a close from before the request ends no Ticket', () => {
  const { addressee: _, ...closed } = message({ kind: 'closed' });
  const kind = (cameLater) =>
    decideRouting(closed, { policy: policy(), senders: [SENDERS.allowed], subscribers: [subscriber({ cameLater })] })
      .deliveries[0].input.kind;
  expect([kind(false), kind(true)]).toEqual(['closed', 'context']);
});

test.each([
  ['@my-agent stop', true],
  ['@My-Agent, STOP!!', true],
  ['**Stop** @app[bot]。', true],
  ['@my-agent ｓｔｏｐ', true],
  ['@my-agent stop using tabs', false],
  ['@my-agent 不要 stop', false],
  ['@my-agent @other stop', false],
])('%s is a plain stop: %s', (text, expected) => {
  expect(isPlainStop(message({ ...mention, text }))).toBe(expected);
});

describe('a batch', () => {
  const add = (batch, id, sender, strength) =>
    addToBatch(batch, message({ id, sender: { id: sender } }), {
      deliveries: [],
      evaluate: { purpose: 'start', strength },
      why: '',
    });

  test('never lets one sender’s message ride on another’s', () => {
    const batch = emptyBatch();
    for (const [id, sender] of [
      ['a', '1'],
      ['b', '2'],
      ['c', '1'],
    ])
      add(batch, id, sender, 'inferred');
    expect(batch.candidates.map(({ triggers }) => triggers)).toEqual([['a', 'c'], ['b']]);
  });

  test('leaves what follows an explicit request for the Ticket that it may make', () => {
    const batch = emptyBatch();
    add(batch, 'a', '1', 'explicit');
    add(batch, 'b', '2', 'explicit');
    expect([...batch.reasons.values()].flat()).toEqual(['a']);
  });
});

describe('the Evals that start', () => {
  const candidate = (thread, strength = 'explicit', purpose = 'start') => ({
    key: thread,
    thread,
    triggers: [],
    strength,
    purpose,
  });

  test('are one to a Thread, but for a plain stop', () => {
    const waiting = [candidate('a'), candidate('b'), candidate('b'), candidate('a', 'explicit', 'stop')];
    expect(nextEvals(waiting, [candidate('a')])).toEqual([waiting[1], waiting[3]]);
  });

  test('include an explicit request behind any flood', () => {
    const flood = Array.from({ length: 500 }, (_, index) => candidate(`t${index}`, 'inferred'));
    expect(nextEvals([...flood.slice(16), candidate('asked')], flood.slice(0, 16))).toEqual([candidate('asked')]);
  });

  test('are held by the router in bounded numbers, and no flood keeps out a request or a stop', () => {
    const open = (one, phase = 'admitted') => ({ candidate: one, phase });
    const flood = Array.from({ length: 500 }, (_, index) => [
      open(candidate(`t${index}`, 'inferred')),
      open(candidate(`d${index}`), 'decided'),
    ]);
    const last = [open(candidate('asked')), open({ ...candidate('stop'), purpose: 'stop' })];
    const inHand = limitOpenEvals([...flood.flat(), ...last]);
    expect([inHand.length, inHand.slice(-2)]).toEqual([122, last]);
  });
});
