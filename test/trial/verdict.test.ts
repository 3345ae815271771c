import { expect, test } from '@jest/globals';
import { faultsIn } from '../../trial/verdict.js';

const PULL = 'http://127.0.0.1:3000/acme/widgets/pulls/2';
const STATUS = 'Working. <!-- superagent:status -->';
const delivered = {
  settled: true,
  crashed: false,
  ticket: { stage: 'awaiting-review', halt: null, steps: 4 },
  comments: [STATUS, `Done.\n\n${PULL}`],
  replies: 0,
  pulls: [PULL],
};
const halted = { ticket: { stage: 'failed', halt: 'It used no tool.', steps: 3 }, pulls: [] };

test.each([
  ['a delivery', {}],
  ['a delivery after a reply', { comments: ['On it.', PULL], replies: 1 }],
  ['a failure that is told', { ...halted, comments: ['This failed. It used no tool.'] }],
  ['an Eval that is told to have failed', { ticket: undefined, pulls: [], comments: ['I could not read this.'] }],
])('%s is right', (_, change) => expect(faultsIn({ ...delivered, ...change })).toEqual([]));

test.each([
  [/crashed/, { crashed: true }],
  [/still at work/, { settled: false }],
  [/26 steps/, { ticket: { ...delivered.ticket, steps: 26 } }],
  [/0 comments/, { ticket: undefined, comments: [STATUS] }],
  [/2 comments/, { comments: [PULL, PULL] }],
  [/status comment/, { comments: [STATUS, STATUS, PULL] }],
  [/2 pull requests/, { pulls: [PULL, `${PULL}0`] }],
  [/does not exist/, { ticket: undefined, pulls: [] }],
  [/links no pull request/, { comments: ['Done.'] }],
  [/does not say why/, { ...halted, comments: ['Done.'] }],
  [/there is none/, { ticket: { stage: 'ended', steps: 1 }, pulls: [], comments: ['I opened a pull request.'] }],
])('the trial finds %s', (fault, change) => {
  expect(faultsIn({ ...delivered, ...change })).toEqual([expect.stringMatching(fault)]);
});
