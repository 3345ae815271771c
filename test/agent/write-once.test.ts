import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { writeOnce } from '../../src/agent/write-once.js';
import { Secrets } from '../../src/domain/text/secrets.js';
import { openStore } from '../support/store.js';

const { signal } = new AbortController();
let store;
let written;

beforeEach(async () => {
  store = await openStore({ file: ':memory:' }, new Secrets());
  written = [];
});
afterEach(() => store.close());

const write = (send = async () => `id-${written.push('comment')}`) =>
  writeOnce(
    store.effects,
    { key: 'k', ticket: 1, send, find: async () => (written.length ? 'id-1' : undefined) },
    signal,
  );

test('a write that succeeded is not made again', async () => {
  expect([await write(), await write(), written]).toEqual(['id-1', 'id-1', ['comment']]);
});

test('a write whose answer was lost is found, not repeated', async () => {
  await expect(write(() => (written.push('comment'), Promise.reject(new Error('502'))))).rejects.toThrow('502');
  expect([await write(), written]).toEqual(['id-1', ['comment']]);
});

test('an attempt that is still running is waited out', async () => {
  await store.effects.claim('k', 1, new Date(Date.now() + 300));
  let looks = 0;
  // The earlier attempt lands between the first look and the deadline.
  const find = async () => (looks++ ? 'id-1' : undefined);
  expect([
    await writeOnce(store.effects, { key: 'k', ticket: 1, send: async () => written.push('comment'), find }, signal),
    written,
  ]).toEqual(['id-1', []]);
});

test('of several retries of a dead attempt, one writes', async () => {
  await store.effects.claim('k', 1, new Date(0));
  expect([await Promise.all([write(), write(), write()]), written]).toEqual([['id-1', 'id-1', 'id-1'], ['comment']]);
});
