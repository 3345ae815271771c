import { describe, expect, test } from '@jest/globals';
import { Trigger } from '../../../src/domain/trigger/trigger.js';
import { signedHeaders } from '../../support/github/github.js';
import { pullOn, signal, started } from './rig.js';

const SECRET = 'a-webhook-secret';

/** `changes` gives the new `changed` Triggers, by one way alone, and checks that the other way then adds nothing. */
async function start(way = 'polling') {
  const { github, agent } = await started({}, { GITHUB_WEBHOOK_SECRET: SECRET });
  const queue: any[] = [];
  github.webhook = { url: '', secret: SECRET };
  github.send = (event, payload) => void queue.push({ event, body: JSON.stringify(payload), id: 'a' });
  async function deliver() {
    for (const delivery of queue.splice(0))
      expect(await agent.webhook(new Headers(signedHeaders(delivery, SECRET)), delivery.body)).toMatchObject({
        status: 200,
      });
  }
  const poll = () => agent.poll();
  async function changes() {
    const before = agent.stored('changed').length;
    await (way === 'polling' ? poll : deliver)();
    const found = agent
      .stored('changed')
      .slice(before)
      .map((trigger) => Trigger.parse(trigger));
    await (way === 'polling' ? deliver : poll)();
    expect(agent.stored('changed')).toHaveLength(before + found.length);
    return found;
  }
  const summaries = async () => (await changes()).map(({ summary }) => summary);
  return { github, agent, changes, summaries };
}

describe.each(['polling', 'webhook'])('by %s', (way) => {
  test('edits of what a model has read are heard, also before the Thread’s first poll', async () => {
    const { github, agent, changes } = await start(way);
    const issue = github.oldIssue('reporter', 'Make it red.');
    const request = github.comment('octocat', issue, '@my-agent do this');
    await changes();
    github.editComment(request, '@my-agent do this in the footer');
    await changes();
    await agent.source.history(`github:acme/widgets#${issue.number}`);
    agent.follow(issue);
    github.editIssue(issue, 'Make it blue.<!-- hidden -->');
    expect(await changes()).toMatchObject([
      { text: 'A request\n\nMake it blue.', sender: { login: 'reporter' } },
      { text: '@my-agent do this in the footer', message: `comment-${request.id}` },
    ]);
    github.editIssue(issue, 'Make it blue.<!-- other -->');
    expect(await changes()).toEqual([]);
    github.editIssue(issue, 'Make it red.');
    expect(await changes()).toHaveLength(1);
  });

  test('an edit names an editor who is not the author, and one that adds the mention is only a request', async () => {
    const { github, agent, changes } = await start(way);
    github.graphql = true;
    const issue = github.oldIssue('reporter', null);
    agent.follow(issue);
    const comment = github.comment('octocat', issue, 'One.');
    await changes();
    github.editComment(comment, 'Two.', 'maintainer');
    expect(await changes()).toMatchObject([
      { sender: { login: 'octocat' }, edit: { editor: { login: 'maintainer' } } },
    ]);
    github.editComment(comment, '@my-agent three.');
    expect(await changes()).toEqual([]);
  });

  test('what people do to a pull request is heard, with who did it', async () => {
    const { github, agent, changes, summaries } = await start(way);
    const pull = pullOn(github);
    github.git.commit('develop', { 'next.md': 'Next' });
    github.label('octocat', pull, 'bug');
    agent.follow(pull);
    const comment = github.comment('octocat', pull, 'Never mind.');
    const { review, comments } = github.review('maintainer', pull, {
      state: 'CHANGES_REQUESTED',
      inline: [{ body: 'A' }],
    });
    expect(await changes()).toEqual([]);
    const deeds = [
      [() => github.retitle('octocat', pull, 'Better'), /^the title was changed by octocat$/],
      [() => github.changeBase('octocat', pull, 'develop'), /from "main" to "develop" by octocat$/],
      [() => github.convertToDraft('maintainer', pull), /a draft by maintainer$/],
      [() => github.label('octocat', pull, 'hold'), /"hold" was added by octocat$/],
      [() => github.unlabel('octocat', pull, 'bug'), /"bug" was removed by octocat$/],
      [() => github.assign('octocat', pull, 'maintainer'), /^maintainer was assigned by octocat$/],
      [() => github.lock('octocat', pull), /locked by octocat$/],
      [() => (github.git.commit('topic', { 'b.md': 'B' }), github.syncPullRefs()), /moved the branch/],
      [() => github.editInline(pull, comments[0], 'B'), /^inline-\d+ from maintainer was edited/],
      [() => github.dismissReview('octocat', pull, review, 'Moot.'), /from maintainer was dismissed by octocat$/],
      [() => github.deleteComment('octocat', pull, comment), /from octocat was deleted$/],
    ];
    for (const [deed, summary] of deeds) {
      deed();
      expect(await summaries()).toEqual([expect.stringMatching(summary)]);
    }
    agent.restart();
    expect([await changes(), github.unknown]).toEqual([[], new Set()]);
  });

  test('the status comment is no Trigger and no history, and a person’s edit of another post is heard', async () => {
    const { github, agent, changes, summaries } = await start(way);
    const issue = github.oldIssue('reporter', 'Old.');
    const thread = agent.follow(issue);
    const status = { key: 'status', thread, isStatus: true, text: 'Working.' };
    const id = await agent.source.send(status, signal());
    await agent.source.send({ key: 'post', thread, text: 'Done.' }, signal());
    await changes();
    await agent.source.editStatus({ ...status, text: 'Still working.' }, id, signal());
    expect([await changes(), agent.stored()]).toEqual([[], []]);
    expect((await agent.source.history(thread)).messages).toHaveLength(2);
    github.editComment(github.comments[1], `${github.comments[1].body} Not quite.`, 'octocat');
    expect(await summaries()).toEqual([expect.stringContaining('from the agent was edited')]);
  });
});

test('a close says why and who, also for a pull request and a reopening', async () => {
  const { github, agent } = await start();
  const [issue, pull] = [github.oldIssue('reporter', null), pullOn(github)];
  for (const each of [issue, pull]) agent.follow(each);
  await agent.poll();
  github.closeIssue('octocat', issue, 'not_planned');
  expect(await agent.poll()).toMatchObject([{ kind: 'closed', reason: 'not planned', sender: { login: 'octocat' } }]);
  github.closePull('maintainer', pull, { merged: false });
  expect(await agent.poll()).toMatchObject([{ kind: 'closed', sender: { login: 'maintainer' } }]);
  github.reopen('reporter', issue);
  expect(await agent.poll()).toMatchObject([{ kind: 'reopened', reason: undefined, sender: { login: 'reporter' } }]);
});

test('a Thread’s history says what its page shows beside the messages', async () => {
  const { github, agent } = await start();
  const issue = github.oldIssue('reporter', null);
  github.label('octocat', issue, 'bug');
  github.assign('octocat', issue, 'maintainer');
  github.closeIssue('octocat', issue, 'duplicate');
  const { facts } = await agent.source.history(agent.follow(issue));
  expect(facts).toBe('Closed as duplicate. Labels: "bug". Assigned to: maintainer.');
});

test('a change whose Trigger was stored before a crash is not stored twice', async () => {
  const { github, agent, changes } = await start();
  const issue = github.oldIssue('reporter', 'One.');
  agent.follow(issue);
  await changes();
  const cursors = new Map(agent.cursors);
  github.editIssue(issue, 'Two.');
  expect(await changes()).toHaveLength(1);
  for (const [key, value] of cursors) agent.cursors.set(key, value);
  agent.restart();
  expect(await changes()).toEqual([]);
});

test('a Thread that can no longer be read is told of once', async () => {
  const { github, agent, summaries } = await start();
  agent.follow(github.oldIssue('reporter', null));
  github.faults.push({ match: /issues\/1$/, status: 410, lasting: true });
  expect(await summaries()).toEqual([expect.stringContaining('deleted or moved')]);
  agent.restart();
  expect(await summaries()).toEqual([]);
});

test('what the agent sets on its pull request is no Trigger, and what a person sets before the first poll is', async () => {
  const { github, agent, summaries } = await start();
  github.graphql = true;
  github.git.commit('agent/fix', { 'fix.md': 'Fix' });
  const text = { key: 'pull', title: 'Fix', body: 'Fixes it.', draft: true };
  const { number } = await agent.forge.openPull(github.name, { ...text, branch: 'agent/fix', base: 'main' }, signal());
  agent.follow({ number });
  github.retitle('octocat', github.issue(number), 'Mend');
  expect(await summaries()).toEqual(['the title was changed by octocat']);
  await agent.forge.updatePull(github.name, number, { key: 'pull', title: 'Fix all', body: 'More.', draft: false });
  expect(await summaries()).toEqual([]);
  github.editIssue(github.issue(number), `${github.issue(number).body} Seen.`, 'octocat');
  expect(await summaries()).toEqual(['the opening post from the agent was edited by octocat, and now reads']);
});
