import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, jest, test } from '@jest/globals';
import { parseSite } from '../../../src/plugins/github/client/site.js';
import { agentOn, envOf, signal, standIn, started, until } from './rig.js';

test('each thing that is missing or wrong is named with its cure', async () => {
  const github = await standIn();
  const problem = (env, config = {}) => agentOn({ ...envOf(github), ...env }, config).source.check();
  const setupProblem = (code, detail) => ({ place: 'github', code, detail: expect.stringMatching(detail) });
  expect(await problem({ GITHUB_TOKEN: '' }, { repository: '' })).toEqual({
    ...setupProblem('repositoryUnset', /SUPERAGENT_REPOSITORY/),
    values: {},
  });
  expect(await problem({ GITHUB_TOKEN: '' }, { cli: join(github.root, 'none') })).toMatchObject(
    setupProblem('tokenMissing', /Set GITHUB_TOKEN/),
  );
  expect(await problem({ GITHUB_TOKEN: 'ghp_wrong' })).toMatchObject(setupProblem('tokenRefused', /new GITHUB_TOKEN/));
  expect(await problem({ GITHUB_TOKEN: '“ghp_pasted”' })).toMatchObject(setupProblem('tokenRefused', /Copy it again/));
  expect(await problem({ GITHUB_API_URL: 'not an address' })).toMatchObject(setupProblem('apiUrlInvalid', /api\/v3/));
  expect(await problem({ GITHUB_APP_ID: '1', GITHUB_APP_PRIVATE_KEY: 'key.pem' })).toMatchObject(
    setupProblem('appKeyInvalid', /whole text/),
  );
  expect(await problem({}, { repository: 'acme/gone' })).toMatchObject(
    setupProblem('repositoryNotFound', /acme\/gone.*access/),
  );
  expect(await problem({ GITHUB_TOKEN: ` ${github.token}\r\n`, GITHUB_API_URL: `${github.url}/` })).toBeNull();
  github.faults.push({ match: /^GET .*issues$/, status: 403, message: 'Resource not accessible' });
  expect(await problem({})).toMatchObject(setupProblem('permissionMissing', /permissions/));
  github.writers = [];
  expect(await problem({})).toMatchObject(setupProblem('permissionMissing', /write access/));
  github.archived = true;
  expect(await problem({})).toMatchObject(setupProblem('repositoryArchived', /Unarchive/));
  github.faults.push({ match: /./, drop: true });
  expect(await problem({})).toMatchObject(setupProblem('unreachable', /network/));
});

test.each([
  [401, 'Bad credentials'],
  [403, 'Maximum number of login attempts exceeded. Please try again later.'],
])('a token that is refused with %i is waited for, rests meanwhile, and shows in health', async (status, message) => {
  const { github, agent } = await started();
  const post = { key: 'a', thread: agent.follow(github.openIssue('octocat', 'Hello')), text: 'Done.' };
  github.faults.push({ match: /./, status, message, lasting: true });
  for (let attempt = 0; attempt < 10; attempt++)
    await expect(agent.source.send(post, signal())).rejects.toMatchObject({
      name: 'RetryableError',
      retryAfterMs: 15_000,
    });
  expect(github.requests.filter((request) => request.status === status)).toHaveLength(3);
  const stop = agent.listen();
  expect(await until(() => agent.feeds.get('acme/widgets'))).toMatchObject({ state: 'error', code: 'tokenRefused' });
  await stop();

  github.faults.length = 0;
  const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 15_000);
  await agent.source.send(post, signal()).finally(() => clock.mockRestore());
  expect(github.comments).toHaveLength(1);
});

test('with no GITHUB_TOKEN the token is what the CLI prints, asked again once it is refused', async () => {
  const github = await standIn();
  const cli = join(github.root, 'a cli');
  const signIn = () =>
    writeFileSync(cli, `#!/bin/sh\n[ "$* $GH_HOST" = "auth token 127.0.0.1" ] && echo ${github.token}\n`, {
      mode: 0o755,
    });
  signIn();
  const agent = agentOn({ GITHUB_API_URL: github.apiUrl }, { cli });
  expect(await agent.source.check()).toBeNull();
  github.token = 'ghp_a_newer_token';
  writeFileSync(cli, '#!/bin/sh\nexit 1\n');
  await expect(agent.forge.pull('acme/widgets', 1)).rejects.toMatchObject({
    name: 'RetryableError',
    code: 'tokenMissing',
  });
  signIn();
  expect(await agent.source.check()).toBeNull();
  expect(agent.secrets.mask(github.token)).toBe('[secret]');
});

test('an App on Enterprise Server has its own login, and its token is renewed unnoticed', async () => {
  const github = await standIn({ enterprise: true });
  const { GITHUB_APP_ID, GITHUB_APP_PRIVATE_KEY } = github.installApp();
  const agent = agentOn({
    GITHUB_API_URL: github.apiUrl,
    GITHUB_APP_ID,
    GITHUB_APP_PRIVATE_KEY: GITHUB_APP_PRIVATE_KEY.replaceAll('\n', '\\n'),
  });
  expect(await agent.source.check()).toBeNull();
  expect(await agent.forge.account()).toEqual({
    login: 'my-agent[bot]',
    email: `${github.idOf('my-agent[bot]')}+my-agent[bot]@users.noreply.127.0.0.1`,
  });
  github.openIssue('octocat', '@my-agent go');
  const [{ thread, addressee, url }] = await agent.poll();
  expect([addressee, url]).toEqual(['agent', `${github.url}/acme/widgets/issues/1`]);

  github.expireAppTokens();
  const first = [...github.appTokens.keys()];
  await agent.source.send({ key: 'a', thread, text: 'Done.' }, signal());
  const { token, url: remote } = await agent.forge.remote('acme/widgets');
  expect([github.comments.length, first.includes(token!), agent.secrets.mask(token!), remote]).toEqual([
    1,
    false,
    '[secret]',
    `${github.url}/acme/widgets.git`,
  ]);
  expect(await agent.poll()).toEqual([]);
});

test('git is never handed an App’s token that has run out', async () => {
  const github = await standIn();
  const agent = agentOn({ GITHUB_API_URL: github.apiUrl, ...github.installApp() });
  await agent.source.check();
  const { token } = await agent.forge.remote('acme/widgets');
  const now = Date.now;
  Date.now = () => now() + 50 * 60_000;
  try {
    expect((await agent.forge.remote('acme/widgets')).token).not.toBe(token);
  } finally {
    Date.now = now;
  }
});

test.each([
  [undefined, 'https://api.github.com/graphql', 'github.com'],
  ['https://git.example.com/api/v3/', 'https://git.example.com/api/graphql', 'git.example.com'],
])('the API at %s has its GraphQL and its pages', (api, graphql, host) => {
  expect(parseSite(api)).toMatchObject({ graphql, host });
});
