import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { countWords, cut, cutWords } from '../../src/domain/text/shorten.js';

test('words are counted as a reader counts them', () => {
  expect(['It’s done: http://127.0.0.1/acme/widgets/pull/2', '我们喜欢咖啡', ' … '].map(countWords)).toEqual([3, 3, 0]);
  expect([cutWords('One, two, three.', 2), cutWords('One, two.', 2)]).toEqual(['One, two,…', 'One, two.']);
});

test('a cut keeps within its limit, and never splits a character', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), fc.integer({ min: 1, max: 12 }), (text, length) => {
      const short = cut(text, length);
      return short.length <= length && short.isWellFormed() && cutWords(text, length).isWellFormed();
    }),
    { seed: 5 },
  );
});
