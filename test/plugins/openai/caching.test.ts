import { expect, test } from '@jest/globals';
import { OK, startProvider } from '../../agent/model/provider.js';
import { Rig } from '../../agent/rig.js';
import { report } from '../../support/model.js';

const progress = report('progress');
const isMarked = ({ content }) => Array.isArray(content) && 'cache_control' in content.at(-1);

/** What Claude caches of a request: all of it up to each mark. The marks themselves are no part of that. */
function cachedPrefixes({ tools, messages }) {
  const prefix = (end) =>
    JSON.stringify([tools, messages.slice(0, end)], (key, value) => (key === 'cache_control' ? undefined : value));
  return messages.flatMap((message, index) => (isMarked(message) ? prefix(index + 1) : []));
}

test('each of Claude’s steps is marked to read all of the step before, also after a restart and many calls', async () => {
  const rig = await Rig.start({ settings: { model: 'anthropic/claude-sonnet-4.5' } });
  await rig.ask([progress, Array(25).fill(progress), 'Hmm.', progress, progress]);
  await rig.run(3);
  await rig.restart().appendUpdates([{ notice: 'noCall' }]);
  await rig.run(2);
  const bodies = rig.model.requests.map(({ body }) => body);
  expect(bodies).toHaveLength(5);
  for (const [step, body] of bodies.entries()) {
    expect([isMarked(body.messages[0]), isMarked(body.messages.at(-1))]).toEqual([true, true]);
    expect(cachedPrefixes(body).length).toBeLessThanOrEqual(4);
    if (step) expect(cachedPrefixes(body)).toContain(cachedPrefixes(bodies[step - 1]).at(-1));
  }
});

test('a request that nothing follows caches only its system prompt, and other models get no mark', async () => {
  const provider = await startProvider(OK, { model: 'claude-haiku-4-5' });
  await provider.ask();
  await provider.configure('executor', { model: 'deepseek-chat' });
  await provider.ask({ continues: true });
  expect(provider.bodies.map(({ messages }) => messages.map(isMarked))).toEqual([
    [true, false],
    [false, false],
  ]);
});
