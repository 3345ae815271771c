import { expect, test } from '@jest/globals';
import { ANA, APP_SECRET, BO, BOT, DIRECT, FeishuStandIn, TEAM } from '../support/feishu.js';
import { report } from '../support/model.js';
import { FIX, inWorld, revision, until } from '../support/world.js';

const withFeishu = (body) => async () => {
  const feishu = await FeishuStandIn.start();
  const run = async (w) => {
    await until('the long connection is open', () => feishu.connected);
    await body(w, feishu);
    for (const secret of [APP_SECRET, ...feishu.tokens]) expect(w.log).not.toContain(secret);
  };
  await inWorld(run, { env: { ...feishu.env, SUPERAGENT_FEISHU_ALLOWED: ANA } })().finally(() => feishu.close());
};

const reaches = (w, stage) =>
  until(`the Ticket is ${stage}`, async () => (await w.tickets()).find((ticket) => ticket.stage === stage), 60);

test(
  'a chat request becomes a pull request and comes back, once, through a resent event and a crash',
  withFeishu(async (w, feishu) => {
    await w.configure('source:feishu', ({ config }) => config.chats.push({ chatId: TEAM }));
    const script = w.model.script('chat', [...FIX, ...['from-chat', 'from-github'].flatMap(revision)]);
    await feishu.say(`<@${BOT}> I am not on the list ${script}`, { from: BO });

    // Feishu stores the answer, and the product dies before it hears so.
    feishu.fail(/reply/, 'never', { stored: true });
    const request = await feishu.say(`<@${BOT}> please fix the pricing heading ${script}`);
    expect(await feishu.deliver(request)).toBe(200);
    await until('the answer is stored', () => feishu.sent.length, 90);
    await w.crash({ group: true });
    const [pull] = w.github.pulls;
    expect(feishu.reactions).toEqual([request.message_id]);
    expect(feishu.sent[0]).toMatchObject({ root_id: request.message_id, text: expect.stringContaining(pull.html_url) });

    // The break outlasts the uuid's hour, and no event comes for what is written in it.
    feishu.uuids.clear();
    feishu.write('Add a second page too.', { replyTo: request });
    await until('the old connection is gone', () => !feishu.connected);
    await w.start();
    await until('the long connection is open again', () => feishu.connected, 90);
    expect(await feishu.deliver(request)).toBe(200);
    expect((await w.step('chat', 3, 90)).text).toContain('Add a second page too.');
    await until('the follow-up is answered', () => feishu.sent.length > 1, 60);

    w.github.comment('octocat', pull, 'And a third.');
    expect(await until('the answer on GitHub', () => w.said(pull)[0], 60)).toContain('Changed from-github.');
    await Promise.all(['from-chat', 'from-github'].map((file) => w.pushed('agent/chat', file)));
    expect(feishu.sent.map(({ thread_id, text }) => [thread_id, text.split('\n')[0]])).toEqual([
      [request.thread_id, 'Fixed the typo.'],
      [request.thread_id, 'Changed from-chat.'],
    ]);
    expect([w.github.pulls.length, (await w.tickets()).length]).toEqual([1, 1]);
    expect(w.modelSaw('I am not on the list')).toBe(false);
  }),
  300_000,
);

test(
  'in a direct chat a question is answered, and the Ticket stopped, with no mention or quote',
  withFeishu(async (w, feishu) => {
    const script = w.model.script('direct', [report('question', 'Which heading?'), report('question', 'Which page?')]);
    await feishu.say(`Fix the heading ${script}`, { chat: DIRECT });
    await until('the question', () => feishu.sent.length, 60);
    await feishu.say('The first one.', { chat: DIRECT });
    expect((await w.step('direct', 1)).text).toContain('The first one.');
    await until('the second question', () => feishu.sent.length > 1, 60);
    await feishu.say('stop', { chat: DIRECT });
    expect((await reaches(w, 'ended')).outcome).toBe('stopped');
    expect(await w.tickets()).toHaveLength(1);
  }),
);
