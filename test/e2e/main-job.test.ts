import { expect, test } from '@jest/globals';
import { inWorld, revision, until } from '../support/world.js';

const stateOf = async (w, { id }) =>
  JSON.parse(await w.temporal('workflow', 'query', '-w', `worker-${id}`, '--name', 'state', '-o', 'json'))
    .queryResult[0];

test(
  'a request becomes a pull request, which goes through review and CI to a merge, and a person resumes it',
  inWorld(async (w) => {
    await w.configure('executor', { reviewRounds: 1, ciRounds: 1, autoMerge: true });
    const { issue, ticket, pull } = await w.delivered('life', ['reviewed', 'mended', 'later'].flatMap(revision));
    expect(w.said(issue)[0]).toContain(pull.html_url);

    w.github.review('reviewer[bot]', pull, { body: 'First review.' });
    await w.step('life', 5);
    w.github.review('reviewer[bot]', pull, { body: 'Second review.' });
    expect(await until('the first cap is told', () => w.said(pull)[0])).toMatch(/review rounds/);
    pull.pull.conflicts = true;
    expect((await w.step('life', 6)).text).not.toContain('Second review.');
    pull.pull.conflicts = false;
    await w.step('life', 8);
    w.github.finishCheck(pull, { conclusion: 'failure' });
    expect(await until('the second cap is told', () => w.said(pull)[1])).toMatch(/fixes in a row/);

    w.github.finishCheck(pull, { conclusion: 'success' });
    w.github.review('maintainer', pull, { state: 'APPROVED' });
    await until('it has heard that approval', async () =>
      (await stateOf(w, ticket)).inbox.some(({ kind }) => kind === 'context'),
    );
    expect(pull.pull.merged_at).toBeNull();
    w.github.review('octocat', pull, { state: 'APPROVED' });
    expect((await w.reaches(issue, 'ended')).outcome).toBe('merged');

    w.github.comment('octocat', pull, 'One more page.');
    await w.pushed('agent/life--2', 'later');
    const resumed = await w.reaches(issue, 'awaiting-review');
    expect([resumed.id, resumed.pulls.map(({ reviewRounds }) => reviewRounds)]).toEqual([ticket.id, [1, 0]]);
  }),
);
