import { expect, test } from '@jest/globals';
import { BO, BOT, DIRECT } from '../../support/feishu.js';
import { rig, threadName } from './rig.js';

test('a Thread’s history is its own messages, with names and the agent’s marked', async () => {
  const { source, feishu } = await rig();
  const root = feishu.write('The footer is wrong');
  feishu.write('lunch?');
  feishu.write(`<@${BOT}> fix it`, { replyTo: root, from: BO });
  await source.send({ key: 'k', thread: threadName(root), text: 'Which footer?' }, new AbortController().signal);
  feishu.write('oops', { replyTo: root }).deleted = true;
  const { title, messages, omitted } = await source.history(threadName(root));
  expect([title, omitted]).toEqual(['The footer is wrong', 0]);
  expect(messages.map(({ sender, text, own }) => [sender.login, text, own])).toEqual([
    ['Ana Lima', 'The footer is wrong', false],
    ['陈波', '@agent fix it', false],
    ['agent', 'Which footer?', true],
  ]);
});

test('a long topic gives its first message and its latest', async () => {
  const { source, feishu } = await rig();
  const root = feishu.write('first');
  for (let n = 1; n <= 100; n++) feishu.write(`${n}`, { replyTo: root, inTopic: true });
  const { messages, omitted } = await source.history(threadName(root));
  expect([messages[0].text, messages[1].text, messages.at(-1).text, omitted]).toEqual(['first', '71', '100', 70]);
});

test('a direct conversation’s history has its unquoted messages', async () => {
  const { source, feishu, listen } = await rig();
  await listen();
  const first = await feishu.say('fix the typo', { chat: DIRECT });
  await feishu.say('in the footer', { chat: DIRECT });
  const { messages } = await source.history(threadName(first));
  expect(messages.map(({ text }) => text)).toEqual(['fix the typo', 'in the footer']);
});

test('pictures come from a message and its Thread’s first, and a bad one is left out with a word', async () => {
  const { source, feishu, listen, findTrigger } = await rig();
  await listen();
  const png = Buffer.from('89504e470d0a1a0a', 'hex');
  feishu.files = {
    shot: { type: 'image/png', data: png },
    huge: { type: 'image/png', data: Buffer.alloc(11 * 2 ** 20) },
    tiff: { type: 'image/tiff', data: Buffer.from('II*') },
  };
  const root = feishu.write({ image_key: 'shot' }, { type: 'image' });
  const content = [['huge', 'tiff', 'gone'].map((image_key) => ({ tag: 'img', image_key }))];
  const request = await feishu.say({ content }, { type: 'post', replyTo: root });
  expect(await source.images(findTrigger(request))).toEqual([
    { leftOut: expect.stringContaining('larger than') },
    { leftOut: expect.stringContaining('PNG') },
    { leftOut: expect.stringContaining('File not in msg') },
    { mediaType: 'image/png', data: png },
  ]);
});
