import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { merge } from '../../panel/src/settings/merge.js';

const people = (...ids) => ids.map((id) => ({ id }));
const skill = (name, fields = {}) => ({ name, description: 'Old', body: 'Old', ...fields });

test.each([
  [
    'fields and entries',
    { a: 1, b: 1, env: { GONE: 'x', KEPT: 'x' } },
    { a: 2, b: 1, env: { KEPT: 'x', MINE: 'x' } },
    { a: 1, b: 3, env: { GONE: 'x', THEIRS: 'x' } },
    { a: 2, b: 3, env: { MINE: 'x', THEIRS: 'x' } },
  ],
  ['a removed person and an added one', people('a', 'b'), people('a', 'b', 'c'), people('a'), people('a', 'c')],
  [
    'two fields of one skill, which has moved up',
    [skill('x'), skill('y')],
    [skill('x'), skill('y', { body: 'Mine' })],
    [skill('y', { description: 'Theirs' })],
    [skill('y', { body: 'Mine', description: 'Theirs' })],
  ],
  ['my new order and their new line', ['a', 'b'], ['b', 'a'], ['a', 'b', 'c'], ['b', 'a', 'c']],
  ['new rules that have no id yet', [], people('', ''), people('x'), people('x', '', '')],
])('%s merge', (_, base, mine, theirs, value) => {
  expect(merge({ base, mine, theirs })).toEqual({ value, conflicts: [] });
});

test.each([
  ['one field', { a: 1 }, { a: 2 }, { a: 3 }, ['a']],
  ['an item that I edited and they removed', [skill('x')], [skill('x', { body: 'Mine' })], [], ['x']],
  ['an item that they edited and I removed', [skill('x')], [], [skill('x', { body: 'Theirs' })], ['x']],
  ['a removed person whom I respelt', people('bob'), people('@Bob'), [], ['bob']],
  ['two new items of one name', [], [skill('x', { body: 'Mine' })], [skill('x')], ['x', 'body']],
  ['a command’s arguments', { args: ['-p', '1'] }, { args: ['-p', '2'] }, { args: ['-p', '3'] }, ['args']],
])('%s is a conflict, and takes the side that is chosen', (_, base, mine, theirs, path) => {
  expect(merge({ base, mine, theirs })).toMatchObject({ value: theirs, conflicts: [{ path }] });
  expect(merge({ base, mine, theirs }, () => 'mine')).toEqual({ value: mine, conflicts: [] });
});

test('a merged list has all that either side added, and nothing that either removed', () => {
  const list = fc.shuffledSubarray(['a', 'b', 'c', 'd', 'e', 'f']);
  const holds = (base, mine, theirs) => {
    const stays = (id) => (base.includes(id) ? mine.includes(id) && theirs.includes(id) : true);
    const { value, conflicts } = merge({ base, mine, theirs });
    const expected = new Set([...mine, ...theirs].filter(stays));
    expect([new Set(value), value.length, conflicts]).toEqual([expected, expected.size, []]);
  };
  fc.assert(fc.property(list, list, list, holds), { seed: 7 });
});
