import { expect, test } from '@jest/globals';
import { publish as publishTool } from '../../../src/agent/tools/publish.js';
import { rerun } from '../../../src/agent/tools/rerun.js';
import { withPull } from '../../../src/domain/ticket/state.js';
import { message } from '../../support/triggers.js';
import { commit, published, startTicket, TEXT } from './rig.js';

const requests = ({ github }) => github.requests.filter(({ path }) => path.endsWith('/requested_reviewers')).length;

test('what a person has edited stays theirs, field by field, and the Executor is told', async () => {
  const { pull, github, publish } = await published({ closes: true, draft: true });
  pull.body = pull.body.replaceAll('\n', '\r\n');
  pull.title = 'Theirs';
  expect(await publish({ title: 'Second', body: 'More.' })).toMatch(/edited its title, and/);
  expect(pull).toMatchObject({ title: 'Theirs', body: expect.stringMatching(/by @octocat. Closes #1.\n\nMore.$/) });
  await publish({ closes: false });
  expect(pull.body).toMatch(/by @octocat.\n\nMore.$/);

  const body = `Seen on staging.\n${pull.body}`;
  github.git.setRef('heads/develop', github.git.sha('main'));
  Object.assign(Object.assign(pull, { body }).pull, { base: 'develop', draft: false });
  github.graphql = true;
  const told = await publish({ ...TEXT, base: 'main', draft: true, closes: true });
  expect(told).toMatch(/title and body[^]*its base to develop[^]*somebody chose that[^]*does not close #1/);
  expect(pull).toMatchObject({ title: 'Theirs', body, pull: { base: 'develop', draft: false } });
});

test('an edit whose answer was lost does not pass for a person’s', async () => {
  const { pull, github, publish } = await published();
  github.faults.push({ match: /^PATCH/, statusAfter: 502 });
  await expect(publish({ title: 'Second' })).rejects.toMatchObject({ name: 'RetryableError' });
  expect(await publish({ title: 'Third' })).not.toMatch('edited');
  github.faults.push({ match: /^PATCH/, status: 422, message: 'No' });
  expect([await publish({ title: 'Fourth' }), pull.title]).toEqual([expect.stringMatching('as they were'), 'Third']);
});

test('the result names what is not committed, and says when nothing was pushed or opened', async () => {
  const work = await startTicket();
  await work.run('mkdir docs; echo x > "docs/new é.md"; echo x >> pricing.md');
  await expect(work.publish()).rejects.toThrow(/nothing to publish[^]*pricing.md, "docs\/new é.md"/);
  await work.run('git commit -qam Price; mkdir many; for n in $(seq 30); do touch many/$n loose-$n; done');
  work.github.faults.push({ match: /^POST .*pulls$/, status: 422, message: 'Draft pull requests are not supported' });
  await expect(work.publish()).rejects.toThrow(/on agent\/task, but no pull request was opened.*Draft/);
  expect(await work.publish()).toMatch(/Opened #2[^]*not published: docs\/, loose-1, .*, and 12 more$/);
  expect(await work.publish({ body: 'x'.repeat(70_000) })).toMatch(/^Nothing new was pushed[^]*has been cut/);
});

test('a publish with nothing new counts as refused while files are not committed', async () => {
  const work = await published();
  expect((await work.attempt(publishTool, {}, 'clean')).refused).toBeUndefined();
  await work.run('echo B >> a.md');
  expect(await work.attempt(publishTool, {}, 'dirty')).toMatchObject({
    refused: true,
    text: expect.stringMatching('a.md$'),
  });
});

test('the requester is credited once in each commit, and asked to review once it is no draft', async () => {
  const work = await published({ draft: true });
  const { github, pull } = work;
  await work.run(commit('b.md'));
  await work.publish({});
  const credit = `Co-authored-by: octocat <${github.idOf('octocat')}+octocat@users.noreply.127.0.0.1>`;
  expect(github.git.run('log', '--format=%B', 'main..agent/task')).toBe(`Add b.md\n\n${credit}\n\nA\n\n${credit}\n\n`);
  expect(await work.run('git rev-parse HEAD')).toBe(github.git.sha('agent/task'));

  await work.askForReview(pull);
  await work.change((state) => withPull(state, pull.number, { ready: true }));
  expect([await work.publish({ draft: false }), requests(work)]).toEqual([expect.stringMatching('did not let'), 0]);
  github.graphql = true;
  expect(await work.publish({ draft: false })).toMatch('Asked to review: octocat.');
  await work.askForReview(pull);
  expect([pull.pull.reviewers, requests(work)]).toEqual([['octocat'], 1]);
});

test('work that a rule started credits nobody and asks nobody', async () => {
  const work = await published({}, { mandate: { strength: 'inferred' } });
  await work.askForReview(work.pull);
  expect([work.github.git.run('log', '--format=%B', 'main..agent/task'), requests(work)]).toEqual(['A\n\n', 0]);
});

test('those who asked for changes are asked again after the next push, once', async () => {
  const work = await published();
  const { github, pull } = work;
  for (const login of ['stranger', 'maintainer', 'octocat', 'linter[bot]'])
    github.review(login, pull, { state: 'CHANGES_REQUESTED' });
  github.review('maintainer', pull, { body: 'And a remark.' });
  github.review('octocat', pull, { state: 'APPROVED' });
  expect(await work.publish({})).not.toMatch('Asked');
  await work.run(commit('b.md'));
  expect([await work.publish({}), pull.pull.reviewers]).toEqual([
    expect.stringMatching(/: maintainer.$/),
    ['maintainer'],
  ]);
  await work.run(commit('c.md'));
  expect(await work.publish({})).not.toMatch('Asked');
});

test('a thread is resolved only by name, with a push, and where nobody has written since', async () => {
  const work = await published();
  const { github, pull } = work;
  const { comments } = github.review('maintainer', pull, { inline: ['A', 'B', 'C'].map((body) => ({ body })) });
  const [, argued, fixed] = comments.map(({ id }) => `inline-${id}`);
  github.review('maintainer', pull, { inline: [{ body: 'Also this.', in_reply_to_id: comments[1].id }] });
  const where = { kind: 'inline', thread: `github:acme/widgets#${pull.number}`, pull: pull.number };
  const stored = (id) => message({ ...where, id, inline: { root: id, isReply: false, place: 'a.md:1' } });
  await work.store.triggers.add([argued, fixed].map(stored));

  await expect(work.publish({ resolves: ['request'] })).rejects.toThrow('no inline comment');
  expect(await work.publish({ resolves: [fixed] })).toMatch('No thread was resolved');
  await work.run(commit('b.md'));
  expect(await work.publish({ resolves: [fixed] })).toMatch('stays open. This server or token cannot');
  github.graphql = true;
  await work.run(commit('c.md'));
  expect(await work.publish({ resolves: [argued, fixed] })).toMatch(/stays open. It has a later[^]*is resolved/);
  expect(github.resolvedThreads).toEqual([comments[2].id]);
});

test('a failed check is run again once for each head, also across a crash', async () => {
  const work = await published();
  const { github, pull } = work;
  await expect(work.rerun()).rejects.toThrow('no failed run');
  await expect(work.rerun({ pull: 1 })).rejects.toThrow('open pull requests as pull: 2');
  const check = github.finishCheck(pull, {});
  await expect(work.rerun()).rejects.toThrow('still running');
  github.updateCheck(check, 'failure');
  github.writable.push('actions');
  github.faults.push({ match: /rerun-failed-jobs$/, statusAfter: 502 });
  await expect(work.attempt(rerun, {}, 'crash')).rejects.toMatchObject({ name: 'RetryableError' });
  expect(await work.rerun({}, 'crash')).toMatch(/^Started again on #2 at \w+: test/);
  github.updateCheck(check, 'failure');
  await expect(work.rerun()).rejects.toThrow('once for this head already');
  expect(check.check_suite.run_attempt).toBe(2);

  await work.run(commit('b.md'));
  await work.publish({});
  github.finishCheck(pull, { conclusion: 'failure' });
  github.writable.pop();
  await expect(work.rerun()).rejects.toThrow(/test was not started.*403/);
});
