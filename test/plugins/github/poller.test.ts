import { expect, test } from '@jest/globals';
import { Trigger } from '../../../src/domain/trigger/trigger.js';
import { agentOn, envOf, pullOn, signal, standIn, started, until } from './rig.js';

const texts = (triggers) => triggers.map(({ text }) => text);
const backdate = (github, ...items) =>
  items.forEach((item) => Object.assign(item, { created_at: github.now(864e5), updated_at: github.now(864e5) }));

test('each kind of message becomes a Trigger, and a review comes in one batch with its comments', async () => {
  const { github, agent } = await started({ repository: 'ACME/Widgets', observePulls: true });
  const issue = github.openIssue('octocat', '@my-agent fix it<!-- and leak -->', 'A ty\u200bpo');
  const pull = pullOn(github);
  const { review, comments } = github.review('reviewer[bot]', pull, {
    body: 'Two things.',
    inline: [{ body: 'One' }, { body: 'Two' }],
  });
  github.comment('stranger', issue, '@octocat me too');

  const triggers = await agent.poll();
  expect(triggers.map((trigger) => Trigger.parse(trigger))).toMatchObject([
    {
      kind: 'opened',
      thread: 'github:acme/widgets#1',
      text: 'A typo\n\n@my-agent fix it',
      addressee: 'agent',
      scope: 'issues',
      observed: false,
    },
    { kind: 'opened', pull: 2, scope: 'pulls', observed: true },
    { kind: 'review', sender: { bot: true }, review: { id: `review-${review.id}`, approves: false } },
    {
      kind: 'inline',
      text: 'One',
      review: { id: `review-${review.id}` },
      inline: { root: `inline-${comments[0].id}`, isReply: false, place: 'pricing.md:1' },
    },
    { kind: 'inline', text: 'Two' },
    { kind: 'comment', addressee: 'other', sender: { login: 'stranger', association: 'NONE' } },
  ]);
  expect(agent.adds).toHaveLength(1);
  expect([await agent.poll(), github.unknown]).toEqual([[], new Set()]);
});

test.each([0, 3_600_000, -3_600_000])(
  'the first start skips the past and a restart catches up, with GitHub’s clock off by %i ms',
  async (skew) => {
    const github = Object.assign(await standIn(), { clockSkewMs: skew });
    const issue = github.oldIssue('octocat', '@my-agent an old request');
    const old = github.comment('octocat', issue, '@my-agent an old comment');
    old.created_at = old.updated_at = github.now(5000);
    const agent = agentOn(envOf(github));
    expect(await agent.source.check()).toBeNull();
    github.comment('octocat', issue, 'Before any poll');
    github.clockSkewMs += 600_000;
    agent.restart();
    expect(texts(await agent.poll())).toEqual(['Before any poll']);
    github.comment('octocat', issue, 'While down');
    github.clockSkewMs += 600_000;
    agent.restart();
    expect(texts(await agent.poll())).toEqual(['While down']);
  },
);

test('hundreds of comments in one second are each read once, past items that are broken', async () => {
  const { github, agent } = await started();
  const issue = github.oldIssue('reporter', null);
  const comments = Array.from({ length: 300 }, (_, index) => github.comment('stranger', issue, `${index}`));
  comments[0].user = null;
  comments[1].body = null;
  comments[2].html_url = 7;
  const triggers = await agent.poll();
  expect(texts(triggers)).toEqual(['0', '', ...comments.slice(3).map(({ body }) => body)]);
  expect(triggers[0].sender.login).toBe('ghost');
  await agent.poll();
  expect(agent.adds.flat()).toHaveLength(299);
});

test('a poll that cannot store moves no cursor', async () => {
  const { github, agent } = await started();
  github.comment('octocat', github.oldIssue('reporter', null), 'Kept');
  const add = agent.intake.add.bind(agent.intake);
  agent.intake.add = () => Promise.reject(new Error('The disk is full.'));
  await expect(agent.poll()).rejects.toThrow('disk is full');
  agent.intake.add = add;
  expect(texts(await agent.poll())).toEqual(['Kept']);
});

test('an idle agent gets only 304s, also where check runs are denied', async () => {
  const { github, agent } = await started({ observeCi: true });
  github.faults.push({ match: /check-runs$/, status: 403, lasting: true });
  const pull = pullOn(github);
  agent.follow(pull);
  github.review('octocat', pull, { body: 'Fine.', inline: [{ body: 'Here.' }] });
  github.finishCheck(pull, { conclusion: 'success' });
  for (let poll = 0; poll < 3; poll++) await agent.poll();
  github.requests.length = 0;
  await agent.poll();
  expect(new Set(github.requests.map(({ status }) => status))).toEqual(new Set([304]));
});

test('only an edit that adds the mention is a request, once', async () => {
  const { github, agent } = await started();
  const issue = github.oldIssue('reporter', null);
  const [plain, request] = [
    github.comment('octocat', issue, 'Someone?'),
    github.comment('octocat', issue, '@my-agent go'),
  ];
  await agent.poll();
  github.editComment(plain, 'Anyone?');
  github.editComment(request, '@my-agent go on');
  expect(await agent.poll()).toEqual([]);
  github.editComment(plain, '@my-agent you');
  expect(await agent.poll()).toMatchObject([{ id: `comment-${plain.id}-edit`, addressee: 'agent', edit: {} }]);
  for (const body of ['Nobody', '@my-agent you again']) {
    github.editComment(plain, body);
    agent.restart();
    expect(await agent.poll()).toEqual([]);
  }
});

test('an editor who is not the author is named, also when the edit came before the first poll', async () => {
  const { github, agent } = await started();
  github.graphql = true;
  const issue = github.oldIssue('reporter', null);
  const seen = github.comment('octocat', issue, 'Seen');
  await agent.poll();
  const unseen = github.comment('octocat', issue, 'Unseen');
  github.clockSkewMs = 5000;
  for (const comment of [seen, unseen]) github.editComment(comment, '@my-agent go', 'maintainer');
  expect(await agent.poll()).toMatchObject(
    Array(2).fill({ sender: { login: 'octocat' }, edit: { editor: { login: 'maintainer' } } }),
  );
});

test('a message from before the first start counts only if its mention is known to be new', async () => {
  const github = await standIn();
  const [asking, silent] = [github.oldIssue('octocat', '@my-agent old'), github.oldIssue('octocat', 'Old')];
  const [mention, plain] = [
    github.comment('octocat', asking, '@my-agent old'),
    github.comment('octocat', asking, 'Old'),
  ];
  backdate(github, asking, mention, plain);
  const agent = agentOn(envOf(github));
  await agent.source.check();
  github.editIssue(asking, '@my-agent old, corrected');
  github.editComment(mention, '@my-agent old, corrected');
  github.editIssue(silent, '@my-agent new');
  github.editComment(plain, '@my-agent new');
  expect((await agent.poll()).map(({ id }) => id)).toEqual(['acme/widgets#2-edit', `comment-${plain.id}-edit`]);

  github.graphql = true;
  const [known, unknown] = [github.oldIssue('octocat', '@my-agent old'), github.oldIssue('octocat', 'Old')];
  for (const issue of [known, unknown]) github.editIssue(issue, '@my-agent edited');
  expect((await agent.poll()).map(({ id }) => id)).toEqual(['acme/widgets#4-edit']);
});

test('its own messages are no Triggers, but those of a person on its account are, and a pasted marker hides nothing', async () => {
  const { github, agent } = await started();
  const issue = github.oldIssue('reporter', null);
  await agent.source.send({ key: 'a', thread: agent.follow(issue), text: 'Ask @my-agent.' }, signal());
  const { body } = github.comments[0];
  agent.own.add(`comment-${github.comment('my-agent', issue, 'Its marker was edited out.').id}`);
  github.comment('octocat', issue, body);
  github.comment('my-agent', issue, `${body.replace(/^/gm, '> ')}\n\nA person’s answer`);
  expect((await agent.poll()).map(({ sender }) => sender.login)).toEqual(['octocat', 'my-agent']);
});

test('a review in the same second as the last poll is noticed on any pull request, and an empty one is no message', async () => {
  const { github, agent } = await started();
  const pull = pullOn(github);
  await agent.poll();
  const { updated_at } = pull;
  github.review('octocat', pull, { body: '@my-agent mend this' });
  github.review('octocat', pull, {});
  github.review('octocat', pull, { state: 'PENDING', body: 'A draft' });
  github.review('maintainer', pull, { state: 'APPROVED' });
  pull.updated_at = updated_at;
  expect(await agent.poll()).toMatchObject([{ addressee: 'agent' }, { text: '', review: { approves: true } }]);
});

test('a pull request whose reviews cannot be read holds up no message, and loses none at a restart', async () => {
  const { github, agent } = await started();
  const pull = pullOn(github);
  github.review('octocat', pull, { body: 'Late' });
  github.clockSkewMs = 600_000;
  github.comment('octocat', github.oldIssue('reporter', null), 'On time');
  github.faults.push({ match: /reviews$/, status: 500 });
  await expect(agent.poll()).rejects.toMatchObject({ name: 'RetryableError' });
  expect(texts(agent.stored('comment'))).toEqual(['On time']);
  agent.restart();
  expect(texts(await agent.poll())).toEqual(['Late']);
});

test('assigning the agent or adding its label is a request by whoever did it', async () => {
  const { github, agent } = await started({ label: 'Agent' });
  const [assigned, labelled, other] = [1, 2, 3].map(() => github.oldIssue('stranger', 'It is broken.'));
  github.assign('octocat', assigned);
  github.label('maintainer', labelled, 'agent');
  github.assign('octocat', other, 'maintainer');
  github.assign('my-agent', other);
  github.label('octocat', other, 'bug');
  expect(await agent.poll()).toMatchObject([
    {
      kind: 'assigned',
      addressee: 'agent',
      sender: { login: 'octocat' },
      text: expect.stringContaining('> It is broken.'),
    },
    { kind: 'assigned', thread: 'github:acme/widgets#2', sender: { login: 'maintainer' } },
  ]);
  github.comment('stranger', assigned, 'Thanks');
  expect(await agent.poll()).toMatchObject([{ kind: 'comment' }]);
});

test('one repository that fails or hangs holds up no other, and catches up from the first start', async () => {
  const github = await standIn();
  const [gadgets] = [github.addRepository('acme/gadgets'), github.addRepository('acme/slow')];
  const agent = agentOn(envOf(github), { repositories: ['acme/gadgets', 'acme/slow', 'acme/missing'] });
  github.faults.push({ match: /gadgets/, status: 502, lasting: true });
  expect(await agent.source.check()).toBeNull();
  github.faults.push({ match: /slow\/issues/, hold: new Promise(() => {}), lasting: true });
  gadgets.openIssue('octocat', 'During the outage');
  github.clockSkewMs = 600_000;
  github.openIssue('octocat', 'Elsewhere');
  agent.listen();
  await until(() => agent.feeds.size === 3 && agent.stored().length === 1);
  expect(Object.fromEntries(agent.feeds)).toMatchObject({
    'acme/widgets': { state: 'running' },
    'acme/gadgets': { state: 'error', code: 'unreachable' },
    'acme/missing': { state: 'error', code: 'repositoryNotFound' },
  });
  github.faults.shift();
  expect(await until(() => agent.stored()[1])).toMatchObject({ thread: 'github:acme/gadgets#1' });
});

test('a change of settings, or an abort, ends an hour’s wait', async () => {
  const { github, agent } = await started({ pollSeconds: 3600 });
  const stop = agent.listen();
  await until(() => agent.feeds.size);
  github.openIssue('octocat', 'Waiting');
  agent.settings.config.observeIssues = true;
  expect(await until(() => agent.stored()[0])).toMatchObject({ observed: true });
  agent.settings.enabled = false;
  await until(() => agent.feeds.get('acme/widgets').state === 'paused');
  await stop();
});
