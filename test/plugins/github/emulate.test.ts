import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { createEmulator } from 'emulate';
import { freePorts } from '../../support/processes.js';
import { agentOn, cleanUps, signal, until } from './rig.js';

test('an App signs in to emulate, is sent a signed delivery, and answers as its bot', async () => {
  const answers: number[] = [];
  const listener = createServer(async (request, response) => {
    const { status } = await agent.webhook(new Headers(request.headers as never), await text(request));
    answers.push(status);
    response.writeHead(status).end();
  }).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  cleanUps.push(() => listener.close().closeAllConnections());

  const [port] = await freePorts(1);
  const url = `http://127.0.0.1:${port}`;
  const app = {
    app_id: 7,
    slug: 'my-agent',
    name: 'My agent',
    events: ['issues', 'issue_comment'],
    permissions: { metadata: 'read', contents: 'write', issues: 'write', pull_requests: 'write' },
    webhook_url: `http://127.0.0.1:${(listener.address() as { port: number }).port}/webhooks/github`,
    webhook_secret: 'a-webhook-secret',
    installations: [{ installation_id: 100, account: 'octocat', repository_selection: 'all' }],
  };
  const github = {
    users: [{ login: 'octocat' }],
    repos: [{ owner: 'octocat', name: 'widgets', private: true, auto_init: true }],
    apps: [app],
  };
  const emulator = await createEmulator({
    service: 'github',
    port,
    hostname: '127.0.0.1',
    baseUrl: url,
    seed: { tokens: { personal: { login: 'octocat', scopes: ['repo'] } }, github },
  });
  cleanUps.push(() => emulator.close());

  const key = emulator.generatedSecrets[0]!.value;
  const env = {
    GITHUB_API_URL: url,
    GITHUB_APP_ID: '7',
    GITHUB_APP_PRIVATE_KEY: key,
    GITHUB_WEBHOOK_SECRET: app.webhook_secret,
  };
  const agent = agentOn(env, { repository: 'octocat/widgets' });
  expect(await agent.source.check()).toBeNull();
  expect(await agent.forge.account()).toMatchObject({ login: 'my-agent[bot]' });

  const headers = { authorization: 'Bearer personal', 'content-type': 'application/json' };
  await fetch(`${url}/repos/octocat/widgets/issues`, {
    method: 'POST',
    headers,
    body: JSON.stringify({ title: 'A typo', body: '@my-agent fix it' }),
  });
  const request = await until(() => agent.stored()[0]);
  expect(request).toMatchObject({ kind: 'opened', addressee: 'agent', thread: 'github:octocat/widgets#1' });

  const post = { key: 'answer', thread: request.thread, text: 'Done.' };
  expect(await agent.source.send(post, signal())).toBe(await agent.source.findSent(post, new Date()));
  await until(() => answers.length === 2);
  expect([answers, agent.stored().length]).toEqual([[200, 200], 1]);
});
