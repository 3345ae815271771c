import assert from 'node:assert/strict';
import { bash, call, reply, report } from '../../test/support/model.js';
import { FIX, revision, until } from '../../test/support/world.js';
import { withWorld } from '../bench-world.js';
import { range, type Measure } from '../figure.js';

/** A request without the brackets that close its list of messages and itself. */
const opening = (raw: string) => raw.replace(/\]\}$/, '');

/** One Ticket through all that adds to a transcript: tools, a follow-up, a review, a failed check and a restart. */
export const prefix: Measure = () =>
  withWorld({ executor: { contextTokens: 20_000 } }, async (world) => {
    const { github, model } = world;
    model.keepBodies = true;
    const turns = [
      [call('read', { path: 'pricing.md' }), [bash('ls'), bash('git log --oneline')], ...FIX],
      [reply('It is ten.'), report('waiting')],
      [call('write', { path: 'notes.md', content: 'Größe: 価格\n' }), ...revision('review.md')],
      revision('check.md'),
      [...range(30).map((step) => bash(`seq ${step} 1000`)), report('waiting')],
    ];
    const issue = world.ask('prefix', turns.flat());
    const pull = () => github.pulls[0]!;
    const wakes: (() => unknown)[] = [
      () => {},
      () => github.comment('octocat', issue, 'What is the price now?'),
      () => github.review('octocat', pull(), { state: 'CHANGES_REQUESTED', inline: [{ body: 'Add a note.' }] }),
      () => github.finishCheck(pull(), { conclusion: 'failure', log: 'One test failed.' }),
      async () => {
        await world.stop();
        await world.start();
        github.comment('octocat', issue, 'Please count.');
      },
    ];
    for (const [turn, wake] of wakes.entries()) {
      await wake();
      await until(`turn ${turn} is taken`, () => world.steps('prefix') >= turns.slice(0, turn + 1).flat().length, 90);
      await world.reaches(issue, 'awaiting-review');
    }

    const requests = model.requests.filter(({ role }) => role === 'executor' || role === 'summary');
    const pairs = requests
      .slice(1)
      .map((request, index) => [requests[index], request])
      .filter((pair) => pair.every(({ role }) => role === 'executor'));
    assert.ok(model.of('summary').length > 0, 'the transcript was never compacted');
    const kept = pairs.filter(([earlier, later]) => later.raw.startsWith(opening(earlier.raw))).length;
    return {
      figures: [
        {
          label: 'Requests that begin with all of the previous one',
          value: (100 * kept) / pairs.length,
          unit: '%',
          target: { least: 100 },
          behind: `${kept} of ${pairs.length}`,
        },
      ],
    };
  });
