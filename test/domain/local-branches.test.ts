import { expect, test } from '@jest/globals';
import { findLocalBranches } from '../../src/domain/git/local-branches.js';
import { newPull } from '../../src/domain/ticket/state.js';

const pull = { ...newPull({ number: 1, branch: 'agent/x', own: true }), pushed: ['pushed'] };
const [MADE, STARTED, OTHER] = [
  ['pushed', 'main'],
  ['more', 'pushed'],
  ['other', 'main'],
];

test.each([
  ['the one that was published, not one on top of it', { a: 1 }, { a: MADE, b: STARTED }, ['a']],
  ['a renamed one, not a new one under its name', { a: 1 }, { a: OTHER, b: MADE }, ['b']],
  ['one that was made again under its name', { a: 1 }, { a: OTHER }, ['a']],
  ['not one that has another pull request', { a: 1, b: 2 }, { b: MADE }, []],
  ['not the first branch, for its name alone', { a: 1 }, { 'agent/x': OTHER }, []],
  [
    'in a new directory, the checkout of its branch',
    { a: 1, 'agent/x': 2 },
    { a: OTHER, 'agent/x': STARTED },
    ['agent/x'],
  ],
  ['with nothing stored, the one that made the commit', {}, { 'agent/x': ['main'], fix: MADE }, ['fix']],
  ['with nothing stored or known, the first branch', {}, { 'agent/x': OTHER, b: OTHER }, ['agent/x']],
])('a pull request’s local branch is %s', (_, stored, heads, expected) => {
  const records = new Map(Object.entries(stored).map(([name, number]) => [name, { pull: number }]));
  const branches = Object.entries(heads).map(([name, heads]) => ({ name, heads }));
  expect(findLocalBranches(pull, { branches, records, first: 'agent/x' })).toEqual(expected);
});
