import { expect, test } from '@jest/globals';
import { listChecks } from '../../../src/operations/doctor/checks.js';

test('an optional plug-in that is no Source has its own check run, once it is connected', async () => {
  const { wiki } = listChecks({ plugins: [{ name: 'wiki', requires: ['WIKI_TOKEN'] }] });
  expect(await wiki({ connections: {} })).toMatch(/^Not used. WIKI_TOKEN/);
  expect(await wiki({ connections: { wiki: { doctor: async () => 'It has 3 pages.' } } })).toBe('It has 3 pages.');
});
