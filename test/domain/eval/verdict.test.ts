import { expect, test } from '@jest/globals';
import { checkVerdict } from '../../../src/domain/eval/verdict.js';
import { policy } from '../../support/triggers.js';

const FACTS = {
  purpose: 'start',
  strength: 'explicit',
  policy: policy(),
  mayStop: true,
  here: [1],
  live: [1, 2],
};
const auto = { strength: 'inferred', policy: policy({ mode: 'auto' }) };
const nothing = { decision: 'ignore', wouldAccept: false, tickets: [] };

test.each([
  [
    'an explicit accept keeps only real rules',
    { decision: 'accept', rules: ['copy-fixes', 'invented'] },
    {},
    { decision: 'accept', rules: ['copy-fixes'] },
  ],
  [
    'observe mode records what it would accept',
    { decision: 'accept', rules: ['copy-fixes'] },
    { strength: 'inferred' },
    { decision: 'ignore', wouldAccept: true },
  ],
  ['which is nothing under no rule', { decision: 'accept' }, { strength: 'inferred' }, nothing],
  ['an inferred candidate stops nothing', { decision: 'stop', ticket: 2 }, auto, { ...nothing, line: undefined }],
  ['a follow-up stops no other Thread’s Ticket', { decision: 'stop', ticket: 2 }, { purpose: 'watch' }, nothing],
  [
    'a request goes to a Ticket that its Thread has got meanwhile',
    { decision: 'accept' },
    { owner: 1 },
    { decision: 'attach', tickets: [1] },
  ],
  [
    'auto mode accepts under an enabled rule',
    { decision: 'accept', rules: ['copy-fixes'] },
    auto,
    { decision: 'accept' },
  ],
  ['and under no other', { decision: 'accept', rules: ['invented'] }, auto, nothing],
  [
    'nor where a Ticket has begun meanwhile',
    { decision: 'accept', rules: ['copy-fixes'] },
    { ...auto, owner: 1 },
    nothing,
  ],
  [
    'a follow-up starts no second Ticket',
    { decision: 'accept' },
    { purpose: 'watch' },
    { ...nothing, line: undefined },
  ],
  [
    'a follow-up can stop the Thread’s Tickets',
    { decision: 'stop' },
    { purpose: 'watch' },
    { decision: 'stop', tickets: [1] },
  ],
  ['a stop can name a Ticket', { decision: 'stop', ticket: 'worker-2' }, {}, { decision: 'stop', tickets: [2] }],
  ['an unknown Ticket is not stopped', { decision: 'stop', ticket: 9 }, {}, nothing],
  ['only an allowed person stops', { decision: 'stop' }, { mayStop: false }, nothing],
  [
    'an explicit request can be attached',
    { decision: 'attach', ticket: '2' },
    {},
    { decision: 'attach', tickets: [2] },
  ],
  ['an inferred one cannot', { decision: 'attach', ticket: 2 }, auto, { ...nothing, line: undefined }],
  ['a failed attach is answered', { decision: 'attach', ticket: 9 }, {}, { ...nothing, line: expect.any(String) }],
  ['an answer goes to someone who asked', { decision: 'ignore', answer: 'It is done.' }, {}, { line: 'It is done.' }],
  ['and to nobody else', { decision: 'ignore', answer: 'It is done.' }, auto, { line: undefined }],
])('%s', (_, verdict, facts, expected) => {
  expect(checkVerdict({ reason: 'Because.', ...verdict }, { ...FACTS, ...facts })).toMatchObject(expected);
});
