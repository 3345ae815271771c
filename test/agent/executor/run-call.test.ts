import { expect, test } from '@jest/globals';
import { NEW_TURN, recordAnswer, recordCall } from '../../../src/domain/ticket/turn.js';
import { bash, call, reply, report } from '../../support/model.js';
import { Rig } from '../rig.js';

const missing = call('read', { path: 'missing.md' });

/** Runs one answer. Gives its results, what was posted, and the status with which it ends the turn. */
async function answer(calls) {
  const rig = await Rig.prepared([calls]);
  const posts = [];
  rig.source.send = async ({ text }) => String(posts.push(text));
  const outcomes = await rig.run();
  const { step } = outcomes.reduce(
    (turn, outcome, index) => recordCall(turn, { ...rig.ref(), index }, outcome, 0).turn,
    recordAnswer(NEW_TURN, ['a call'], 0).turn,
  );
  return { results: await rig.results(), posts, ending: step.ending?.status };
}

test('after a refusal nothing is said to people, and other calls still run', async () => {
  const { results, posts, ending } = await answer([missing, reply('Applied.'), bash('echo ran'), report('question')]);
  const skipped = expect.stringContaining('an earlier call of this answer was refused');
  expect(results.slice(1)).toEqual([skipped, 'ran\n', skipped]);
  expect([posts, ending]).toEqual([[], undefined]);
});

test('the same reply goes out at most twice in a turn', async () => {
  const { results, posts } = await answer([reply('On it.'), reply('On it.'), reply('Done.'), reply('On it.')]);
  expect([posts, results[3]]).toEqual([['On it.', 'On it.', 'Done.'], expect.stringContaining('twice')]);
});

test('a reply may name the latest message by its sender, and by nobody else', async () => {
  const { results, posts } = await answer(['octocat', '@octocat', 'stranger'].map((to) => reply(`For ${to}.`, { to })));
  expect([posts.length, results[2]]).toEqual([2, expect.stringContaining('stranger is not a message')]);
});

test('a command that fails was not refused', async () => {
  const { results, posts, ending } = await answer([bash('exit 1'), reply('It fails.'), report('question')]);
  expect([posts, ending]).toEqual([['It fails.'], 'question']);
  expect(results[2]).toContain('will be posted');
});

test.each([
  ['a refusal', missing],
  ['a second Report', report('failed')],
])('%s withdraws the Report before it, and says so', async (_, later) => {
  const { results, ending } = await answer([report('question'), later]);
  expect([results[1], ending]).toEqual([expect.stringContaining('is withdrawn'), undefined]);
});

test('an argument that the tool does not have is refused by name', async () => {
  const { results, posts } = await answer([reply('Hello.', { urgent: true })]);
  expect([results[0], posts]).toEqual([expect.stringMatching(/nothing ran.*text, to.*urgent/s), []]);
});

test('a call is the same call with its arguments in another order', async () => {
  const calls = [call('read', { path: 'missing.md', offset: 1 }), call('read', { offset: 1, path: 'missing.md' })];
  const rig = await Rig.prepared([[...calls, missing]]);
  const [first, reordered, other] = (await rig.run()).map(({ fingerprint }) => fingerprint);
  expect([reordered === first, other === first]).toEqual([true, false]);
});

test('a summary that has no status comment to go in is called private, and marked so', async () => {
  const rig = await (await Rig.start()).ask([report('progress')]);
  const [{ effect }] = await rig.run();
  expect([await rig.results(), effect.isPrivate]).toEqual([[expect.stringContaining('only the operator')], true]);
});
