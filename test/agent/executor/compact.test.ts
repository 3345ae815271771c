import { expect, test } from '@jest/globals';
import { LimitError } from '../../../src/domain/errors.js';
import { call, report } from '../../support/model.js';
import { Rig } from '../rig.js';

/** An Executor that reads `length` characters at each of `count` steps. */
async function reader({ count, length, calls = 1, settings, text }) {
  const rig = await Rig.start({ settings });
  const { config } = await rig.store.instructions.latest();
  await rig.store.instructions.save(
    { ...config, skills: [{ name: 'long', description: 'Long.', body: `start ${'x'.repeat(length)} end` }] },
    0,
  );
  return rig.ask([...Array(count).fill(Array(calls).fill(call('skill', { name: 'long' }))), report('ready')], { text });
}

test('a transcript that nears the context is summarized, and keeps the request, the Mandate and the latest steps', async () => {
  const rig = await reader({ count: 30, length: 2000, settings: { contextTokens: 8000 } });
  const outcomes = await rig.run(31);
  expect(outcomes.at(-1).effect).toEqual({ kind: 'reported', status: 'ready' });
  expect(Math.max(...rig.model.requests.map(({ raw }) => raw.length / 4))).toBeLessThan(8000);
  expect(rig.seen.text).toMatch(/The typo\..*Fix the typo\..*the earlier steps went well.*start x{2000} end$/s);
  const summaries = rig.model.of('summary');
  expect(summaries.length).toBeLessThan(8);
  expect(summaries[1].text).toContain('the earlier steps went well');
  expect(summaries[0].body.tools).toBeUndefined();
  expect((await rig.store.tickets.get(rig.ticket)).usage.outputTokens).toBe(20 * rig.model.requests.length);
});

test('a restart reads the same compacted transcript', async () => {
  const rig = await reader({ count: 12, length: 100, calls: 25, settings: { contextTokens: 16_000 } });
  await rig.run(11);
  const before = rig.seen.raw.slice(0, -2);
  await rig.restart().run();
  expect(before).toContain('went well');
  expect(rig.seen.raw.startsWith(before)).toBe(true);
});

test('“context too long” compacts though the estimate said that it fits', async () => {
  const rig = await reader({ count: 12, length: 4000 });
  rig.model.contextTokens = 6000;
  await rig.run(13);
  expect([rig.seen.step, rig.seen.text]).toEqual([12, expect.stringContaining('went well')]);
});

test('one step that outgrows the context is kept as its start and end', async () => {
  const rig = await reader({ count: 2, length: 45_000, calls: 4 });
  rig.model.contextTokens = 6000;
  await rig.run(3);
  expect(rig.seen.step).toBe(2);
  expect(rig.seen.results.match(/start x+\n\[… left out …\]\nx+ end/g)).toHaveLength(4);
});

test('a summary request that is too long is asked again, shorter', async () => {
  const rig = await reader({ count: 8, length: 4000, settings: { contextTokens: 8000 } });
  rig.model.faults.push({ role: 'summary', status: 400, code: 'context_length_exceeded' });
  await rig.run(9);
  const [first] = rig.model.of('summary');
  expect(first.raw.length).toBeLessThan(9000);
  expect(rig.seen.step).toBe(8);
});

test('a briefing that does not fit is exhausted at once', async () => {
  const rig = await reader({ count: 0, length: 0, text: 'long '.repeat(8000) });
  rig.model.contextTokens = 6000;
  await expect(rig.answerStep()).rejects.toThrow(LimitError);
  expect(rig.model.requests).toEqual([]);
});

test('a model that finds everything too long never makes it loop, however often the step is tried', async () => {
  const rig = await reader({ count: 40, length: 4000 });
  await rig.run(39);
  rig.model.faults.push(
    ...Array.from({ length: 50 }, () => ({ role: 'executor', status: 400, message: 'prompt is too long' })),
  );
  for (const _ of [1, 2]) await expect(rig.restart().answerStep()).rejects.toThrow(LimitError);
  expect(rig.model.of('summary').length).toBeLessThanOrEqual(3);
  expect(rig.model.faults.length).toBeGreaterThanOrEqual(45);
});

test('an empty summary leaves an excerpt of the steps', async () => {
  const rig = await reader({ count: 8, length: 4000, settings: { contextTokens: 8000 } });
  rig.model.summary = () => '';
  await rig.run(9);
  expect(rig.seen.text).toMatch(/summarized\n\[agent\]\nskill/);
});
