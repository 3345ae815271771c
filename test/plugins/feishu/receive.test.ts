import { expect, test } from '@jest/globals';
import { isPlainStop } from '../../../src/domain/eval/routing.js';
import { ANA, APP_ID, BO, BOT, DIRECT, TEAM } from '../../support/feishu.js';
import { rig, threadName } from './rig.js';

async function listening(config = {}) {
  const it = await rig(config);
  await it.listen();
  return Object.assign(it, {
    deliver: async (text, options = {}) => it.findTrigger(await it.feishu.say(text, options)),
  });
}

test('a mention in a listed chat is stored by the time that it is acknowledged, and once if resent', async () => {
  const { feishu, findTrigger, texts } = await listening();
  const message = await feishu.say(`<@${BOT}> fix the typo`);
  expect(findTrigger(message)).toMatchObject({
    kind: 'opened',
    thread: threadName(message),
    repository: 'acme/widgets',
    scope: TEAM,
    observed: false,
    addressee: 'agent',
    sender: { id: ANA, login: 'Ana Lima', bot: false },
  });
  expect(await feishu.deliver(message)).toBe(200);
  expect(texts()).toEqual(['@agent fix the typo']);
});

test('an event that could not be stored is not acknowledged', async () => {
  const { feishu, intake, findTrigger } = await listening();
  const { add } = intake;
  intake.add = () => Promise.reject(new Error('The database is down.'));
  const message = feishu.write(`<@${BOT}> fix it`);
  expect(await feishu.deliver(message)).toBe(500);
  intake.add = add;
  expect(await feishu.deliver(message)).toBe(200);
  expect(findTrigger(message)).toBeDefined();
});

test('replies in a topic and along a reply chain belong to the first message’s Thread', async () => {
  const { feishu, deliver } = await listening();
  const [topic, chain] = [feishu.write('a topic'), feishu.write('a chain')];
  const middle = await feishu.say('then', { replyTo: chain });
  expect(await deliver('and', { replyTo: topic, inTopic: true })).toMatchObject({
    kind: 'comment',
    thread: threadName(topic),
  });
  expect(await deliver('last', { replyTo: middle })).toMatchObject({ thread: threadName(chain), addressee: 'nobody' });
});

test('the settings say which chats are read, from the next message on', async () => {
  const { deliver, settings } = await listening({ directMessages: false });
  expect(await deliver('lunch?')).toBeUndefined();
  expect(await deliver(`<@${BOT}> hi`, { chat: 'oc_else' })).toBeUndefined();
  expect(await deliver('hi', { chat: DIRECT })).toBeUndefined();

  Object.assign(settings.config, { otherChats: true, directMessages: true });
  Object.assign(settings.config.chats[0], { listen: true, repository: 'acme/site' });
  expect(await deliver('lunch?')).toMatchObject({ scope: TEAM, observed: true, repository: 'acme/site' });
  expect(await deliver(`<@${BOT}> hi`, { chat: 'oc_else' })).toMatchObject({ scope: 'other', observed: false });
  expect(await deliver('lunch?', { chat: 'oc_else' })).toBeUndefined();
  expect(await deliver('hi', { chat: DIRECT })).toMatchObject({ scope: 'direct', addressee: 'agent' });
});

test('a plain stop is one in a group and, with no mention, in a direct chat', async () => {
  const { deliver } = await listening();
  expect(isPlainStop(await deliver(`<@${BOT}> Stop！`))).toBe(true);
  expect(isPlainStop(await deliver('stop', { chat: DIRECT }))).toBe(true);
});

test('a direct chat is one conversation until it pauses with no live Ticket', async () => {
  const { feishu, deliver, followed } = await listening();
  const direct = { chat: DIRECT };
  const [first, second] = await Promise.all([feishu.say('fix the typo', direct), feishu.say('in the footer', direct)]);
  const thread = threadName(first);
  expect((await deliver('quoting', { replyTo: second })).thread).toBe(thread);

  feishu.clockAhead += 3_600_000;
  followed.push(thread);
  expect((await deliver('the blue one', direct)).thread).toBe(thread);

  feishu.clockAhead += 3_600_000;
  followed.pop();
  expect(await deliver('something new', direct)).toMatchObject({ kind: 'opened' });
  expect((await deliver('back to this', { replyTo: second })).thread).toBe(thread);
});

test('stickers, unknown events, malformed ones and the agent’s own words stop nothing', async () => {
  const { feishu, texts } = await listening();
  await feishu.say({ file_key: 'f' }, { type: 'sticker', chat: DIRECT });
  await feishu.say(`<@${BOT}> myself`, { from: APP_ID });
  expect(await feishu.emit('im.chat.updated_v1', {})).toBe(200);
  expect(await feishu.emit('im.message.receive_v1', { message: null })).toBe(200);
  await feishu.say(`<@${BOT}> still there?`);
  expect(texts()).toEqual(['@agent still there?']);
});

test('a sender whose name is hidden, slow to come or shaped like an id goes by their open id', async () => {
  const { feishu, deliver } = await listening();
  const loginOf = async (from) => (await deliver(`<@${BOT}> hi`, { from })).sender.login;
  feishu.names.ou_eve = ANA;
  feishu.fail(/contact.*ou_bo/, 'never');
  expect([await loginOf('ou_new'), await loginOf('ou_eve'), await loginOf(BO)]).toEqual(['ou_new', 'ou_eve', BO]);
  expect(await loginOf(BO)).toBe('陈波');
});
