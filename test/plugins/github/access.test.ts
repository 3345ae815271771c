import { expect, test } from '@jest/globals';
import { agentOn, envOf, standIn, until } from './rig.js';

test.each([
  ['contents', /cannot push in acme\/widgets.*Contents/],
  ['issues', /cannot comment in.*Issues/],
  ['pull_requests', /cannot open pull requests in.*Pull requests/],
])('a token or an App that may not write %s is named at setup, and nothing is left behind', async (lacking, detail) => {
  const github = await standIn();
  const all = github.writable;
  for (const signIn of [() => envOf(github), () => ({ GITHUB_API_URL: github.apiUrl, ...github.installApp() })]) {
    const { source } = agentOn(signIn());
    github.writable = all.filter((name) => name !== lacking);
    expect(await source.check()).toMatchObject({ code: 'permissionMissing', detail: expect.stringMatching(detail) });
    github.writable = all;
    expect(await source.check()).toBeNull();
  }
  expect([github.issues, github.git.branches()]).toEqual([[], ['main']]);
});

test('a repository that cannot be written beside one that can is named by its feed and by a full check', async () => {
  const github = await standIn();
  const other = github.addRepository('acme/other');
  other.writers = [];
  const agent = agentOn(envOf(github), { repositories: [other.name] });
  expect(await agent.source.check()).toBeNull();
  expect(await agent.source.check({ everyFeed: true })).toMatchObject({ values: { repository: other.name } });
  other.openIssue('octocat', '@my-agent go');
  agent.listen();
  expect(await until(() => agent.feeds.get(other.name))).toMatchObject({ state: 'error', code: 'permissionMissing' });
  expect(agent.stored()).toEqual([]);
  other.writers = ['my-agent'];
  await until(() => agent.stored().length);
});

test.each([
  ['a ruleset', { rules: ['required_signatures'] }],
  ['classic protection', { graphql: true, protection: { signatures: true } }],
])('signed commits that %s requires are named at setup, unless the agent signs', async (_, rule) => {
  const github = Object.assign(await standIn(), rule);
  const problem = (env) => agentOn({ ...envOf(github), ...env }).source.check();
  expect(await problem({})).toMatchObject({
    code: 'signatureRequired',
    detail: expect.stringMatching(/signed commits/),
  });
  expect(await problem({ SUPERAGENT_SIGNING_KEY: 'key' })).toBeNull();
  expect(await problem(github.installApp())).toBeNull();
});
