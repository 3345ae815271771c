import { expect, test } from '@jest/globals';
import { isForgeHost } from '../../../src/plugins/github/messages/images.js';
import { pullOn, signal, started } from './rig.js';

async function asked(text = '@my-agent go', opening: string | null = null) {
  const { github, agent } = await started();
  const issue = github.oldIssue('reporter', opening);
  const comment = github.comment('octocat', issue, text);
  const [request] = await agent.poll();
  return { github, agent, issue, comment, request, post: { key: 'a', thread: request.thread, text: 'Done.' } };
}

test('a post begins with the disclosure, holds no secret, and is cut at GitHub’s limit', async () => {
  const { github, agent, post } = await asked();
  await agent.source.send({ ...post, text: `${github.token} ${'😀'.repeat(40_000)}` }, signal());
  const { body } = github.comments[1]!;
  expect(body).toMatch(
    /^🤖 _Written by an automated agent._\n\n<!-- superagent:\w+ -->\n<!-- answers .+ -->\n\n\[secret\] (😀)+\n\n_Cut here/u,
  );
});

test.each([{ drop: true }, { statusAfter: 502 }])(
  'a post whose answer is lost (%o) is not repeated, and is found',
  async (fault) => {
    const { github, agent, post } = await asked();
    github.clockSkewMs = -3_600_000;
    github.faults.push({ match: /^POST/, ...fault });
    await expect(agent.source.send(post, signal())).rejects.toMatchObject({ name: 'RetryableError' });
    agent.restart();
    expect([await agent.source.findSent(post, new Date()), github.comments.length]).toEqual([
      `comment-${github.comments[1]!.id}`,
      2,
    ]);
  },
);

test('a marker that someone else pasted, or that a post’s text holds, passes for no post', async () => {
  const { github, agent, issue, post } = await asked();
  await agent.source.send(post, signal());
  const { body } = github.comments.pop()!;
  github.comment('stranger', issue, body);
  await agent.source.send({ ...post, key: 'b', text: body }, signal());
  expect(await agent.source.findSent(post, new Date())).toBeUndefined();
});

test('a post ends with its signal', async () => {
  const { github, agent, post } = await asked();
  github.faults.push({ match: /^POST/, hold: new Promise(() => {}) });
  await expect(agent.source.send(post, AbortSignal.timeout(50))).rejects.toMatchObject({ name: 'RetryableError' });
});

test.each([
  { status: 403, message: 'You have exceeded a secondary rate limit.', headers: { 'retry-after': '90' } },
  {
    status: 403,
    message: 'API rate limit exceeded',
    headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${Math.ceil(Date.now() / 1000) + 3000}` },
  },
  { status: 429, message: 'Slow down', headers: { 'retry-after': '90' } },
])(
  'a rate limit ($message) is a RetryableError that says how long to wait, and nothing is asked meanwhile',
  async (fault) => {
    const { github, agent, post } = await asked();
    github.faults.push({ match: /^POST/, ...fault } as never);
    for (let attempt = 0; attempt < 2; attempt++) {
      const error = await agent.source.send(post, signal()).catch((thrown) => thrown);
      expect([error.name, error.retryAfterMs > 60_000]).toEqual(['RetryableError', true]);
    }
    expect(github.requests.filter(({ path }) => path.endsWith('/1/comments'))).toHaveLength(1);
  },
);

test('a reply in a review thread is answered under its first comment, or in the conversation once that is gone', async () => {
  const { github, agent } = await started();
  const pull = pullOn(github);
  const [top] = github.review('maintainer', pull, { inline: [{ body: 'Right?' }] }).comments;
  github.review('octocat', pull, { inline: [{ body: '@my-agent fix it', in_reply_to_id: top!.id }] });
  const request = (await agent.poll()).at(-1);
  const post = { key: 'a', thread: request.thread, answers: request, text: 'Done.' };
  expect(await agent.source.send(post, signal())).toBe(await agent.source.findSent(post, new Date()));
  expect([github.agentComments(pull)[0]!.in_reply_to_id, await agent.poll()]).toEqual([top!.id, []]);
  expect(await agent.source.detail(request)).toContain('> Right?');
  expect(await agent.source.variables(request)).toMatchObject({
    DSH_SUPERAGENT_GITHUB_NUMBER: '1',
    DSH_SUPERAGENT_GITHUB_PR_HEAD: 'refs/pull/1/head',
  });
  github.reviewComments.length = 0;
  expect(await agent.source.send({ ...post, key: 'b' }, signal())).toMatch(/^comment-/);
});

test('each kind of request gets one 👀, and its link leads to its Trigger', async () => {
  const { github, agent } = await started();
  github.graphql = true;
  const pull = pullOn(github);
  const { review, comments } = github.review('octocat', pull, { body: 'Look', inline: [{ body: 'Here' }] });
  const items = [pull, review, comments[0]!, github.comment('octocat', pull, 'And')];
  for (const trigger of await agent.poll()) {
    await agent.source.acknowledge(trigger);
    expect(await agent.source.lookUp!(` ${trigger.url.replace('#', '?a=b#')}`)).toEqual(trigger);
  }
  expect(github.reactions).toMatchObject(items.map(({ id }) => ({ subject: id, content: 'eyes' })));
  for (const link of ['nonsense', `${github.url}/acme/widgets`])
    expect(await agent.source.lookUp!(link)).toBeUndefined();
  await expect(agent.source.lookUp!(`${github.url}/acme/other/issues/1`)).rejects.toThrow('does not watch acme/other');
});

test('a long Thread gives its opening post and latest messages, and bots do not crowd people out', async () => {
  const { github, agent, issue, post } = await asked('A person’s word', 'The opening');
  for (let index = 0; index < 150; index++) github.comment('preview[bot]', issue, `${index} ${'x'.repeat(5000)}`);
  const { messages, omitted } = await agent.source.history(post.thread);
  expect(messages.slice(0, 3).map(({ text }) => text)).toEqual([
    'A request\n\nThe opening',
    'A person’s word',
    expect.stringMatching(/^140 x+\n.*The whole message is at issues.*\nx+$/),
  ]);
  expect([messages.length, omitted]).toEqual([12, 140]);
});

test('people and teams are known by ids that a new holder of the name does not have', async () => {
  const { github, agent, request } = await asked();
  const { source } = agent;
  github.teams['acme/developers'] = ['octocat'];
  const team = (await source.identify('acme/Developers'))!;
  expect([await source.identify('OctoCat'), await source.identify('acme/none')]).toEqual([
    request.sender.id,
    undefined,
  ]);
  expect([await source.members('acme/developers', team), await source.members('octocat', '7')]).toEqual([
    [request.sender.id],
    ['7'],
  ]);
  const stranger = { id: `${github.idOf('stranger')}`, login: 'stranger', bot: false };
  expect([await source.canWrite(github.name, request.sender), await source.canWrite(github.name, stranger)]).toEqual([
    true,
    false,
  ]);
  for (const name of ['acme/developers', 'octocat']) github.release(name);
  agent.restart();
  expect([
    await agent.source.members('acme/developers', team),
    await agent.source.canWrite(github.name, request.sender),
  ]).toEqual([[], false]);
});

test('a flood of outsiders costs few requests about access, and a collaborator is still asked about', async () => {
  const { github, agent, request } = await asked('@my-agent hello');
  for (let count = 0; count < 100; count++)
    await agent.source.canWrite(github.name, { id: `${count}`, login: `stranger-${count}`, association: 'NONE' });
  expect(github.requests.filter(({ path }) => path.endsWith('/permission')).length).toBe(20);
  expect(await agent.source.canWrite(github.name, request.sender)).toBe(true);
});

test('pictures come from the forge’s signed addresses, and any other is left out with a word', async () => {
  const { github, agent, issue, comment, request } = await asked('@my-agent see ![it](/user-attachments/unsigned)');
  const png = Buffer.from('\x89PNG\r\n\x1a\nrest', 'latin1');
  const elsewhere = (await started()).github;
  elsewhere.requests.length = 0;
  comment.body_html = `<p>see\n\n<img alt="it" src="${github.url}/signed/a?jwt=1&amp;b=2"></p>`;
  issue.body = ['/signed/huge', '/signed/text', '/signed/away', '/user-attachments/b', '/signed/sixth']
    .map((path) => `![](${github.url}${path})`)
    .join();
  github.files.set('/signed/a', png).set('/user-attachments/b', png).set('/signed/text', Buffer.from('<svg/>'));
  github.files
    .set('/signed/huge', Buffer.concat([png], 6_000_000))
    .set('/signed/away', new URL(`${elsewhere.url}/signed/a`));
  const leftOut = (why) => ({ leftOut: expect.stringContaining(why) });
  const picture = { mediaType: 'image/png', data: png };
  expect(await agent.source.images!(request)).toEqual([
    picture,
    leftOut('larger than'),
    leftOut('not a PNG'),
    leftOut('own hosts'),
    picture,
    leftOut('first 5'),
  ]);
  expect([
    elsewhere.requests,
    github.requests.filter(({ path, authorized }) => authorized && path.startsWith('/signed')),
  ]).toEqual([[], []]);
});

test.each([
  ['https://private-user-images.githubusercontent.com/1.png', true],
  ['https://github.com/user-attachments/assets/1', true],
  ['https://camo.githubusercontent.com/1', false],
  ['https://github.com.example.com/1.png', false],
  ['https://github.com@example.com/1.png', false],
  ['http://github.com/1.png', false],
])('%s is on GitHub’s own hosts: %s', (address, own) => {
  expect(isForgeHost(new URL(address), new URL('https://github.com/acme/widgets'))).toBe(own);
});
