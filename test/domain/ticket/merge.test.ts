import { expect, test } from '@jest/globals';
import { mayMerge } from '../../../src/domain/ticket/merge.js';

test('a merge needs every condition', () => {
  const facts = { state: 'open', draft: false, changedLines: 199, checksPassed: true, approved: true };
  const changes = [
    {},
    { state: 'closed' },
    { draft: true },
    { changedLines: 200 },
    { checksPassed: false },
    { approved: false },
  ];
  expect(changes.map((change) => mayMerge({ ...facts, ...change }))).toEqual([true, false, false, false, false, false]);
});
