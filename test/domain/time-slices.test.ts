import { expect, test } from '@jest/globals';
import { flatMapInSlices } from '../../src/domain/text/time-slices.js';

test('other work has a turn between slow items, also of lists that are worked on at once', async () => {
  const events = [];
  const slow = (item) => {
    events.push('item');
    setImmediate(() => events.push('other'));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 15);
    return [item, item];
  };
  const results = await Promise.all([flatMapInSlices([1, 2], slow), flatMapInSlices([3], slow)]);
  expect(results.flat()).toEqual([1, 1, 2, 2, 3, 3]);
  expect(events.slice(0, 5)).toEqual(['item', 'other', 'item', 'other', 'item']);
});
