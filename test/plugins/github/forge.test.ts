import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { pathWithin } from '../../../src/plugins/github/forge/read.js';
import { pullOn, signal, started } from './rig.js';

const NAME = 'acme/widgets';

test.each(['agent/fix', 'fix-#7', 'a+b', '修复/é'])(
  'the branch %s gets one pull request, however often it is opened',
  async (branch) => {
    const { github, agent } = await started();
    const { forge } = agent;
    expect([await forge.findPull(NAME, branch), await forge.hasBranch(NAME, branch)]).toEqual([undefined, false]);
    const head = github.git.commit(branch, { 'a.md': 'A' });
    const open = () =>
      forge.openPull(
        NAME,
        { key: 'a', title: `A\n${'x'.repeat(300)}`, body: '@my-agent', branch, base: 'main' },
        signal(),
      );
    github.faults.push({ match: /^POST/, drop: true });
    await expect(open()).rejects.toMatchObject({ name: 'RetryableError' });
    expect(await open()).toEqual({
      number: 1,
      url: github.pulls[0]!.html_url,
      state: 'open',
      title: github.pulls[0]!.title,
      body: '@my-agent',
      draft: false,
      branch,
      head,
      base: 'main',
      fork: false,
      changedLines: 2,
    });
    expect([github.pulls.length, github.pulls[0]!.title.length, await agent.poll()]).toEqual([1, 256, []]);
    github.protectedBranches = [branch];
    expect([await forge.isProtected(NAME, branch), await forge.isProtected(NAME, 'new')]).toEqual([true, false]);
  },
);

test('a fork’s pull request is known as one, and is not found for a branch of the same name', async () => {
  const { github, agent } = await started();
  const fork = github.fork('stranger');
  const head = fork.git.commit('topic', { 'a.md': 'A' });
  github.openPull('stranger', { head: 'topic', fork });
  expect([await agent.forge.pull(NAME, 1), await agent.forge.findPull(NAME, 'topic')]).toMatchObject([
    { fork: true, head },
    undefined,
  ]);
});

test('a draft becomes ready where GraphQL allows it, and the answer says so where not', async () => {
  const { github, agent } = await started();
  pullOn(github).pull.draft = true;
  const ready = () => agent.forge.updatePull(NAME, 1, { key: 'a', title: 'Ready', body: 'Now.', draft: false });
  expect(await ready()).toMatchObject({ draft: true });
  github.graphql = true;
  expect([await ready(), github.pulls[0]]).toMatchObject([
    { draft: false },
    { title: 'Ready', pull: { draft: false } },
  ]);
});

test('only a standing approval of the head counts, and only that head is merged', async () => {
  const { github, agent } = await started();
  const pull = pullOn(github);
  const old = github.git.sha('topic')!;
  github.review('early', pull, { state: 'APPROVED' });
  const head = github.git.commit('topic', { 'b.md': 'B' });
  for (const login of ['octocat', 'maintainer']) github.review(login, pull, { state: 'APPROVED' });
  github.review('octocat', pull, { body: 'A remark.' });
  github.review('maintainer', pull, { state: 'CHANGES_REQUESTED' });
  expect((await agent.forge.mergeStatus(NAME, 1, head)).approvers).toEqual([`${github.idOf('octocat')}`]);
  await expect(agent.forge.merge(NAME, 1, old)).rejects.toMatchObject({ name: 'PermanentError' });
  await agent.forge.merge(NAME, 1, head);
  await agent.forge.merge(NAME, 1, head);
  expect(github.git.sha('main')).toBe(head);
});

test.each([
  [['deletion', 'non_fast_forward', 'required_signatures', 'commit_message_pattern'], [], false],
  [['deletion', 'pull_request'], [], true],
  [['a_rule_of_the_future'], [], true],
  [['deletion'], ['main'], true],
])(
  'a branch under the rules %j and the classic protection of %j is protected: %s',
  async (rules, classic, expected) => {
    const { github, agent } = await started();
    Object.assign(github, { rules, protectedBranches: classic });
    expect(await agent.forge.isProtected(NAME, 'main')).toBe(expected);
  },
);

test.each([{ rules: ['merge_queue'] }, { protection: { mergeQueue: true } }])(
  'with a merge queue (%j) the approved head joins it once, and is not merged past it',
  async (queue) => {
    const { github, agent } = await started();
    Object.assign(github, queue, { graphql: true });
    const pull = pullOn(github);
    await expect(agent.forge.merge(NAME, 1, github.git.sha('main')!)).rejects.toMatchObject({ name: 'PermanentError' });
    await agent.forge.merge(NAME, 1, github.git.sha('topic')!);
    await agent.forge.merge(NAME, 1, github.git.sha('topic')!);
    expect([github.mergeQueue, pull.state]).toEqual([[1], 'open']);
  },
);

test('a failing check that the token cannot read still keeps a head from passing', async () => {
  const { github, agent } = await started();
  const pull = pullOn(github);
  const passed = async () => (await agent.forge.mergeStatus(NAME, 1, github.git.sha('topic')!)).checksPassed;
  github.faults.push({ match: /check-runs/, status: 403, lasting: true });
  github.finishCheck(pull, { conclusion: 'success' });
  expect(await passed()).toBe(true);
  pull.pull.unstable = true;
  expect(await passed()).toBe(false);
});

test('a read shows what readers see, and says when there is more', async () => {
  const { github, agent } = await started();
  const issue = github.oldIssue('reporter', null);
  for (const word of ['One', 'Two'])
    github.comment('stranger', issue, `${word}<!-- hidden -->\u{E0041} ${github.token}`);
  const [json, more] = (await agent.read(NAME, '/repos/Acme/widgets/issues/1/comments?per_page=1')).split('\n');
  expect([JSON.parse(json!), more]).toMatchObject([
    [{ body: 'One [secret]', user: 'stranger' }],
    expect.stringContaining('next page'),
  ]);
  await expect(agent.read(NAME, 'issues/9')).rejects.toMatchObject({ name: 'PermanentError' });
  github.faults.push({
    match: /issues\/1$/,
    status: 301,
    headers: { location: `${github.url}/repos/acme/other/issues/1` },
  });
  await expect(agent.read(NAME, 'issues/1')).rejects.toThrow('leads out of acme/widgets');
});

test.each([
  '../other',
  'issues/../../other',
  'issues/%2e%2E/%2e%2e/other',
  'issues%2F..%2F..',
  'issues\\..\\..',
  '/repos/acme/widgets-two/issues',
  '/user',
  'hooks',
  'actions/secrets',
  'compare/main...stranger:topic',
])('the path %s is refused', (path) => expect(() => pathWithin(NAME, path)).toThrow('Only acme/widgets can be read'));

test('no path that is accepted leaves the repository', () => {
  const piece = fc.constantFrom(
    'issues',
    'contents',
    '/',
    '/',
    '..',
    '.',
    '%2e',
    '%2F',
    '%25',
    '\\',
    '?',
    '#',
    '\t',
    ':a',
    '{a}',
    '@',
    'é',
  );
  const stays = (pieces: string[]) => {
    let within = '';
    try {
      within = pathWithin(NAME, `contents/${pieces.join('')}`);
    } catch {
      return;
    }
    expect(new URL(`http://127.0.0.1/repos/${NAME}/${within}`).pathname).toMatch(
      /^\/repos\/acme\/widgets\/contents(\/|$)/,
    );
  };
  fc.assert(fc.property(fc.array(piece), stays), { seed: 1, numRuns: 2000 });
});
