import { createRequire } from 'node:module';
import { expect, test } from '@jest/globals';
import { Trigger } from '../../../src/domain/trigger/trigger.js';
import { WEBHOOK_HANDLERS } from '../../../src/plugins/github/intake/webhook-handlers.js';
import { signedHeaders } from '../../support/github/github.js';
import { pullOn, started } from './rig.js';

const SECRET = 'a-webhook-secret';

/** Deliveries queue up until the test hands them over. */
async function hooked(config = {}) {
  const { github, agent } = await started(config, { GITHUB_WEBHOOK_SECRET: SECRET });
  const queue: any[] = [];
  github.webhook = { url: '', secret: SECRET };
  github.send = (event, payload) => void queue.push({ event, body: JSON.stringify(payload), id: 'a' });
  const deliver = (delivery, secret = SECRET) =>
    agent.webhook(new Headers(signedHeaders(delivery, secret)), delivery.body);
  async function flush(deliveries = queue.splice(0)) {
    for (const delivery of deliveries) expect(await deliver(delivery)).toMatchObject({ status: 200 });
  }
  return { github, agent, queue, deliver, flush };
}

test('a forged or unsigned delivery gets 401 and stores nothing', async () => {
  const { github, agent, queue, deliver } = await hooked();
  github.openIssue('octocat', '@my-agent go');
  const [delivery] = queue;
  const odd = new Headers({ ...signedHeaders(delivery, SECRET), 'x-hub-signature-256': 'nonsense' });
  const answers = [
    deliver(delivery, 'another'),
    agent.webhook(new Headers(), delivery.body),
    agent.webhook(odd, delivery.body),
    agent.webhook(odd, ''),
  ];
  expect((await Promise.all(answers)).map(({ status }) => status)).toEqual([401, 401, 401, 401]);
  expect(await deliver({ ...delivery, body: '{"cut' })).toMatchObject({ status: 400 });
  expect(agent.stored()).toEqual([]);
});

test('what is delivered twice and polled too counts once, with the same Triggers either way', async () => {
  const { github, agent, queue, flush } = await hooked({ label: 'agent', observeCi: true });
  const [issue, pull] = [github.openIssue('octocat', '@my-agent go'), pullOn(github)];
  for (const each of [issue, pull]) agent.follow(each);
  const comment = github.comment('octocat', pull, 'Hello');
  github.review('octocat', pull, { state: 'APPROVED', body: 'Good', inline: [{ body: 'A nit' }] });
  github.assign('octocat', issue);
  github.label('octocat', pull, 'agent');
  github.finishCheck(pull, { conclusion: 'failure' });
  github.setStatus(pull, { state: 'success' });
  github.finishCheck('main', { conclusion: 'failure' });
  github.closeIssue('octocat', issue);
  github.editComment(comment, '@my-agent hello', 'maintainer');
  await flush([...queue, ...queue]);
  const kinds = 'opened opened comment review inline assigned closed assigned check check check comment';
  expect(
    agent
      .stored()
      .map(({ kind }) => kind)
      .join(' '),
  ).toBe(kinds);
  expect(agent.stored().at(-1).edit.editor.login).toBe('maintainer');
  expect(await agent.poll()).toEqual([]);
});

test('deliveries out of order make one request, and leave the present state', async () => {
  const { github, agent, queue, flush } = await hooked();
  const issue = github.oldIssue('reporter', null);
  agent.follow(issue);
  github.editComment(github.comment('octocat', issue, 'Someone?'), '@my-agent you');
  github.closeIssue('octocat', issue);
  github.reopen('octocat', issue);
  await flush(queue.toReversed());
  await agent.poll();
  expect(agent.stored()).toMatchObject([{ addressee: 'agent' }]);
});

test('a message is stored with no request to GitHub, also when sent as a form', async () => {
  const { github, agent, queue } = await hooked();
  github.openIssue('octocat', '@my-agent 1 + 1 & 2');
  github.requests.length = 0;
  const body = String(new URLSearchParams({ payload: queue[0].body }));
  await agent.webhook(
    new Headers({
      ...signedHeaders({ ...queue[0], body }, SECRET),
      'content-type': 'application/x-www-form-urlencoded',
    }),
    body,
  );
  expect([agent.stored()[0].text, github.requests]).toEqual(['A request\n\n@my-agent 1 + 1 & 2', []]);
});

test('other repositories and unknown events are ignored, and what cannot be stored is not acknowledged', async () => {
  const { github, agent, queue, deliver, flush } = await hooked();
  github.addRepository('acme/other').openIssue('octocat', '@my-agent go');
  await flush([queue[0], { event: 'ping', body: '{}' }, { event: 'constructor', body: '{"action":"name"}' }]);
  expect(agent.stored()).toEqual([]);
  github.openIssue('octocat', '@my-agent go');
  agent.intake.add = () => Promise.reject(new Error('The disk is full.'));
  expect(await deliver(queue[1])).toMatchObject({ status: 503 });
});

test('every published example of an event in use is read, or ignored for its action', async () => {
  const { agent, deliver } = await hooked();
  await agent.intake.saveCursor('github:acme/widgets:start', 0);
  const events = createRequire(import.meta.url)('@octokit/webhooks-examples').filter(
    ({ name }) => name in WEBHOOK_HANDLERS,
  );
  expect(events).toHaveLength(Object.keys(WEBHOOK_HANDLERS).length);
  for (const { name, examples } of events) {
    for (const example of examples) {
      const body = JSON.stringify({ ...example, repository: { ...example.repository, full_name: 'acme/widgets' } });
      const { action = '', state } = example;
      const used = action in WEBHOOK_HANDLERS[name]! && state !== 'pending';
      const { message } = await deliver({ event: name, body });
      expect([name, action, message]).toEqual([
        name,
        action,
        expect.stringMatching(used ? /^Stored/ : /no use for this event/),
      ]);
    }
  }
  const kinds = new Set(agent.stored().map((trigger) => Trigger.parse(trigger).kind));
  // The examples' reviews only comment and have no text.
  expect(kinds).toEqual(new Set(['opened', 'comment', 'inline']));
});
