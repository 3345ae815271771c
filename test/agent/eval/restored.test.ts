import { expect, test } from '@jest/globals';
import { correctAfterRestore } from '../../../src/agent/eval/restored.js';
import { publicKey } from '../../../src/agent/post.js';
import { Secrets } from '../../../src/domain/text/secrets.js';
import { cleanUps, signal, started } from '../../plugins/github/rig.js';
import { openStore } from '../../support/store.js';

const START = { deliveries: [], evaluate: { purpose: 'start', strength: 'explicit' }, explicit: true, why: '' };

/** A Thread on which an agent goes on after its backup, and the store from that backup. */
async function afterBackup({ oldMarkers = false } = {}) {
  const { github, agent } = await started();
  const store = await openStore({ file: ':memory:' }, new Secrets());
  cleanUps.push(() => store.close());
  const services = { store, sources: [agent.source] };
  await store.install.set('restore', { takenAt: github.now(), restoredAt: github.now() });
  const issue = github.oldIssue('reporter', null);
  return {
    github,
    store,
    write: async (text, login = 'octocat') => {
      github.comment(login, issue, `@my-agent ${text}`);
      return (await agent.poll()).find(({ kind }) => kind === 'comment');
    },
    post: async (key, answers, interim = false) => {
      const post = { key: publicKey(services, key), thread: answers.thread, answers, interim, text: 'Done.' };
      const id = await agent.source.send(post, signal());
      const comment = github.comments.at(-1);
      if (oldMarkers) comment.body = comment.body.replace(/\n<!-- answers .*/, '');
      return id;
    },
    route: (trigger, routing, isUnheard = false) => correctAfterRestore(services, trigger, routing, isUnheard),
    worksOn: (...triggers) =>
      Promise.all(triggers.map(async (trigger) => (await correctAfterRestore(services, trigger, START)) === START)),
  };
}

test.each([false, true])('only what an answer follows is left alone (markers of 0.1.0: %s)', async (oldMarkers) => {
  const { github, write, post, worksOn } = await afterBackup({ oldMarkers });
  const [first, second] = [await write('one'), await write('two')];
  expect(await worksOn(first)).toEqual([true]);
  await post('post:1:0', second);
  const third = await write('three');
  for (let count = 0; count < 30; count++) github.comment('stranger', github.issue(1), 'Me too.');
  expect(await worksOn(first, second, third)).toEqual([false, false, true]);
});

test.each([false, true])(
  'an Eval’s line answers its sender alone, unless it is a stop’s (0.1.0: %s)',
  async (oldMarkers) => {
    const { write, post, worksOn } = await afterBackup({ oldMarkers });
    const [request, thanks] = [await write('fix it'), await write('hello', 'maintainer')];
    await post(`answer:${thanks.id}`, thanks);
    expect(await worksOn(request, thanks)).toEqual([true, false]);
    const stop = await write('stop');
    await post(`answer:${stop.id}`, stop);
    expect(await worksOn(request)).toEqual([false]);
  },
);

test('a message that the answer’s writer had not read is still worked on, as is one that was only told to wait', async () => {
  const { write, post, worksOn } = await afterBackup();
  const [read, unread] = [await write('one'), await write('two')];
  await post('post:1:0', read);
  await post('post:1:1', unread, true);
  expect(await worksOn(read, unread)).toEqual([false, true]);
});

test('a post that the restored agent made itself, or a stranger’s copy of a marker, is no earlier answer', async () => {
  const { github, store, write, post, worksOn } = await afterBackup({ oldMarkers: true });
  const [first, second] = [await write('one'), await write('two')];
  const messageId = await post('post:1:0', first);
  await store.posts.add({ thread: first.thread, messageId, ticket: 1, reviewThread: null });
  github.comment('stranger', github.issue(1), github.comments.at(-1).body);
  expect(await worksOn(second)).toEqual([true]);
});

test('an answered follow-up is context, and a stop is carried out with its line looked for first', async () => {
  const { store, write, post, route } = await afterBackup();
  const [followUp, stop] = [await write('more'), await write('stop')];
  await post(`answer:${stop.id}`, stop);
  const deliveries = [{ ticket: 1, input: { id: followUp.id, kind: 'person' } }];
  expect(await route(followUp, { deliveries })).toMatchObject({ deliveries: [{ input: { kind: 'context' } }] });
  const evaluate = { purpose: 'stop' };
  expect(await route(stop, { deliveries: [], evaluate })).toMatchObject({ evaluate, explicit: false });
  expect(await store.effects.get(`answer:${stop.id}`)).toMatchObject({ claimedAt: new Date(stop.at) });
});

test('a follow-up for a Ticket that the store has forgotten is a request, until it is answered or stopped', async () => {
  const { write, post, route } = await afterBackup();
  const talk = async () => ({ ...(await write('and this')), addressee: 'nobody' });
  const asks = async (trigger) => (await route(trigger, { deliveries: [], explicit: false }, true)).explicit;
  const first = await talk();
  expect(await asks(first)).toBe(false);
  await post('post:1:0', first);
  const second = await talk();
  expect([await asks(first), await asks(second)]).toEqual([false, true]);
  await write('stop');
  expect(await asks(await talk())).toBe(false);
});
