import { expect, test } from '@jest/globals';
import { PollBudget } from '../../../src/plugins/github/intake/poll-budget.js';
import { pullOn, signal, started } from './rig.js';

async function following(config = {}) {
  const { github, agent } = await started(config);
  const pull = pullOn(github);
  const thread = agent.follow(pull);
  await agent.poll();
  return { github, agent, pull, thread };
}

test('checks and conflicts are told for the present head of a followed pull request alone', async () => {
  const { github, agent, pull } = await following();
  github.finishCheck(pull, { conclusion: 'failure' });
  const head = github.git.commit('topic', { 'more.md': 'More' });
  github.finishCheck(pull, { name: 'lint', conclusion: 'success' });
  github.setStatus(pull, { state: 'pending' });
  github.finishCheck(pullOn(github, 'other'), { conclusion: 'failure' });
  await agent.poll();
  expect(agent.stored('check')).toMatchObject([{ head, result: 'passed', allPassed: false, observed: false }]);
  github.setStatus(pull, { state: 'success' });
  expect(await agent.poll()).toMatchObject([{ result: 'passed', allPassed: true }]);
  pull.pull.conflicts = true;
  expect([await agent.poll(), await agent.poll()]).toMatchObject([[{ kind: 'conflict', head }], []]);
});

test('a later run of a check replaces it, but one that ran beside it does not', async () => {
  const { github, agent, pull } = await following();
  const passed = async () =>
    (await agent.forge.mergeStatus(github.name, pull.number, github.git.sha('topic')!)).checksPassed;
  expect(await passed()).toBe(false);
  github.finishCheck(pull, { conclusion: 'failure' });
  github.finishCheck(pull, { conclusion: 'success' }).started_at = github.now(60_000);
  expect(await passed()).toBe(false);
  github.finishCheck(pull, { conclusion: 'success' });
  expect(await passed()).toBe(true);
});

test.each([
  ['its workflow ran again', { name: 'test (linux)', workflow: 'CI' }, true, true],
  ['another workflow has a job of its name', { workflow: 'Nightly' }, true, false],
  ['a check of its name began, and Actions cannot be read', {}, false, true],
])('a check that was cancelled after %s', async (_, other, readable, passed) => {
  const { github, agent, pull } = await following();
  if (!readable) github.faults.push({ match: /actions/, status: 403, lasting: true });
  github.finishCheck(pull, { workflow: 'CI', conclusion: 'cancelled' });
  github.finishCheck(pull, { ...other, conclusion: 'success' }).started_at = github.now(60_000);
  expect((await agent.poll()).at(-1)).toMatchObject({ result: 'passed', allPassed: passed });
});

test.each([
  [{ start_line: 773, line: 797 }, 'a.md:773-797'],
  [{ line: 5, side: 'LEFT' }, 'a.md:5 (before the change)'],
  [{ line: null, original_start_line: 3, original_line: 9 }, 'a.md:3-9 (outdated: in an earlier commit)'],
  [{ subject_type: 'file' }, 'a.md (the whole file)'],
  [{ line: null, original_line: null }, 'a.md'],
])('a polled inline comment with %j is at %s', async (lines, place) => {
  const { github, agent, pull } = await following();
  github.review('octocat', pull, { inline: [{ body: 'Here.', path: 'a.md', ...lines }] });
  expect(await agent.poll()).toMatchObject([{ inline: { place } }]);
});

test('an inline comment on a long range brings every line of it', async () => {
  const { github, agent, pull } = await following();
  const rows = Array.from({ length: 100 }, (_, index) => `-old\n+row ${index + 1}`);
  const range = { original_start_line: 61, original_line: 100, diff_hunk: `@@ -1,100 +1,100 @@\n${rows.join('\n')}` };
  github.review('octocat', pull, { inline: [{ body: 'Here.', ...range }] });
  expect((await agent.source.detail((await agent.poll())[0]))!.split(':]\n')[1]).toBe(rows.slice(59).join('\n'));
});

test('a reply brings the review thread before it, and no other', async () => {
  const { github, agent, pull, thread } = await following();
  const [root] = github.review('maintainer', pull, { inline: [{ body: 'A or B?' }, { body: 'Elsewhere.' }] }).comments;
  const [answers] = await agent.poll();
  await agent.source.send({ key: 'a', thread, answers, text: 'Which suits you?' }, signal());
  for (const body of ['The second.', 'Later.'])
    github.review('octocat', pull, { inline: [{ body, in_reply_to_id: root.id }] });
  const detail = await agent.source.detail((await agent.poll())[0]);
  expect(detail).toMatch(/from maintainer:\n> A or B\?\n.* from the agent:[^]*Which suits you\?$/);
  expect(detail).not.toContain('Elsewhere');
});

test('a review has its verdict, also with no text, as a Trigger and in the history', async () => {
  const { github, agent, pull, thread } = await following();
  github.review('octocat', pull, { state: 'CHANGES_REQUESTED' });
  github.review('maintainer', pull, { state: 'APPROVED', body: 'Fine.' });
  expect((await agent.poll()).map(({ review }) => review.verdict)).toEqual(['changes requested', 'approved']);
  const { messages } = await agent.source.history(thread);
  expect(messages.slice(1).map(({ text }) => text)).toEqual([
    '[Verdict: changes requested]',
    '[Verdict: approved] Fine.',
  ]);
});

test('a check that is run again under its id is heard again, once', async () => {
  const { github, agent, pull } = await following();
  const check = github.finishCheck(pull, { app: 'buildkite', conclusion: 'failure' });
  await agent.poll();
  github.clockSkewMs = 5000;
  github.updateCheck(check, 'failure');
  expect(await agent.poll()).toMatchObject([{ result: 'failed' }]);
  agent.restart();
  expect(await agent.poll()).toEqual([]);
});

test('a head’s checks have not finished while an Actions run has jobs to come', async () => {
  const { github, agent, pull } = await following();
  const { check_suite: run } = github.finishCheck(pull, { conclusion: 'skipped' });
  run.status = 'in_progress';
  expect(await agent.poll()).toEqual([]);
  run.status = 'completed';
  expect(await agent.poll()).toMatchObject([{ skipped: true, allPassed: true, allFinished: true }]);
  github.finishCheck(pull, { name: 'lint', conclusion: 'cancelled' });
  expect(await agent.poll()).toMatchObject([{ allPassed: false, allFinished: true }]);
});

test('the repository-wide lists are never asked for without `since`', async () => {
  const { github } = await following();
  const lists = github.requests.filter(
    ({ method, path }) => method === 'GET' && /(issues|(issues|pulls)\/comments)$/.test(path),
  );
  expect(lists.map(({ query }) => query.includes('since='))).toEqual(Array(6).fill(true));
});

test.each([true, false])(
  'a failed check brings a bounded end of its log, and word of the base (check runs readable: %s)',
  async (readable) => {
    const { github, agent, pull } = await following();
    if (!readable) github.faults.push({ match: /check-runs/, status: 403, lasting: true });
    const end = `2026-01-01T00:00:00.0000000Z \x1b[31mAssertionError\x1b[0m ${github.token}\n##[error]Exit 1\nPost job cleanup.\nnoise\n`;
    github.finishCheck(pull, { conclusion: 'failure', log: 'ok 😀\n'.repeat(2_500_000) + end });
    github.finishCheck('main', { conclusion: 'failure' });
    const [check] = await agent.poll();
    const detail = (await agent.source.detail(check))!;
    expect(detail).toMatch(/fails on the base branch, main, too[^]*\nAssertionError \[secret\]\n##\[error\]Exit 1$/);
    expect([detail.length < 13_000, detail.isWellFormed()]).toEqual([true, true]);
    expect(github.requests.filter(({ path }) => path.startsWith('/signed/'))).toMatchObject([{ authorized: false }]);
  },
);

test.each(['coverage', 'github-actions'])('a failed check of %s that has no log brings what it wrote', async (app) => {
  const { github, agent, pull } = await following();
  const output = {
    summary: 'Coverage fell.<!-- hidden -->',
    annotations: [
      { path: 'b.ts', start_line: 1, annotation_level: 'warning', message: 'Unused' },
      { path: 'a.ts', start_line: 3, annotation_level: 'failure', message: 'Not covered', raw_details: 'At 40%' },
    ],
  };
  github.finishCheck(pull, { app, conclusion: 'failure', output });
  expect(await agent.source.detail((await agent.poll())[0])).toBe(
    'Coverage fell.\n\na.ts:3: Not covered\nAt 40%\nb.ts:1: Unused',
  );
});

test('a failure on the default branch is told where CI is observed, and is answered on its commit', async () => {
  const { github, agent } = await started();
  github.finishCheck('main', { conclusion: 'failure' });
  github.finishCheck('main', { name: 'lint', conclusion: 'success' });
  expect(await agent.poll()).toEqual([]);
  agent.settings.config.observeCi = true;
  const thread = `github:acme/widgets@${github.git.sha('main')}`;
  expect(await agent.poll()).toMatchObject([{ kind: 'check', result: 'failed', scope: 'ci', observed: true, thread }]);
  const post = { key: 'a', thread, text: 'Mended.' };
  expect(await agent.source.send(post, signal())).toBe(await agent.source.findSent(post, new Date()));
  expect((await agent.source.history(thread)).messages).toMatchObject([{ own: true }]);
});

test('closes, reopenings and merges are told once each, also those from before it followed or while it was down', async () => {
  const { github, agent, pull } = await following();
  const kinds = async () => (await agent.poll()).map(({ kind }) => kind);
  const issue = github.oldIssue('reporter', null);
  github.closeIssue('octocat', issue);
  expect(await kinds()).toEqual([]);
  agent.follow(issue);
  expect(await kinds()).toEqual(['closed']);
  github.reopen('octocat', issue);
  expect(await kinds()).toEqual(['reopened']);
  github.closeIssue('octocat', issue);
  expect(await kinds()).toEqual(['closed']);
  github.closePull('maintainer', pull, { merged: true });
  agent.restart();
  expect(await agent.poll()).toMatchObject([{ kind: 'merged', pull: pull.number, sender: { login: 'maintainer' } }]);
  agent.restart();
  expect(await kinds()).toEqual([]);
});

test('reviews from before the first start are history, and no Triggers, when their pull request becomes followed', async () => {
  const { github, agent } = await started();
  github.clockSkewMs = -600_000;
  const pull = pullOn(github);
  github.review('maintainer', pull, { body: 'Earlier.', inline: [{ body: 'Here.' }] });
  github.clockSkewMs = 0;
  const thread = agent.follow(pull);
  expect(await agent.poll()).toEqual([]);
  expect((await agent.source.history(thread)).messages.map(({ text }) => text)).toEqual([
    'A change',
    'Earlier.',
    'On pricing.md:1: Here.',
  ]);
});

test('of many quiet pull requests few are looked at, and activity makes one lively again', async () => {
  const { github, agent } = await started();
  github.clockSkewMs = -86_400_000;
  const pulls = [pullOn(github), ...Array.from({ length: 199 }, () => github.openPull('my-agent', { head: 'topic' }))];
  github.clockSkewMs = 0;
  for (const pull of pulls) agent.follow(pull, new Date(Date.now() - 86_400_000));
  const polledAt = () => new Set(github.requests.flatMap(({ path }) => /pulls\/(\d+)$/.exec(path)?.[1] ?? []));
  await agent.poll();
  expect(polledAt().size).toBe(25);
  github.comment('octocat', pulls[199]!, 'Still here?');
  await agent.poll();
  github.finishCheck(pulls[199]!, { conclusion: 'failure' });
  await agent.poll();
  expect(agent.stored('check').map(({ pull }) => pull)).toContain(200);
});

test.each([1, 10, 60])(
  'with a poll every %i s, 1,000 quiet pull requests get 25 looks a minute, and each has its turn',
  (pollSeconds) => {
    const pace = new PollBudget();
    const start = 1e12;
    const quiet = Array.from({ length: 1000 }, () => ({
      activeAt: start - 3_600_000,
      polledAt: 0,
      checksRunning: false,
    }));
    const lively = { activeAt: start, polledAt: 0, checksRunning: true };
    let looks = 0;
    for (let now = start; now < start + 41 * 60_000; now += pollSeconds * 1000) {
      const due = pace.due([...quiet, lively], now);
      if (!due.includes(lively)) throw new Error('The lively one was passed over.');
      for (const thread of due) thread.polledAt = now;
      looks += due.length - 1;
    }
    expect(looks).toBeLessThanOrEqual(25 * 42);
    expect(quiet.filter(({ polledAt }) => polledAt === 0)).toEqual([]);
  },
);
