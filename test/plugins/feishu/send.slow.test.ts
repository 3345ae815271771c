import { expect, test } from '@jest/globals';
import { RetryableError, PermanentError } from '../../../src/domain/errors.js';
import { BOT, DIRECT, TEAM } from '../../support/feishu.js';
import { until } from '../../support/until.js';
import { rig, threadName } from './rig.js';

const { signal } = new AbortController();

async function asked(options = {}) {
  const it = await rig();
  await it.listen();
  const request = await it.feishu.say(`<@${BOT}> fix it`, options);
  const post = {
    key: 'k'.repeat(80),
    thread: threadName(request),
    answers: it.findTrigger(request),
    text: 'Done:\n\nhttps://x.test/7',
  };
  return Object.assign(it, { request, post });
}

test('an answer in a group opens a topic, and a repeat with its key posts nothing more', async () => {
  const { source, feishu, request, post } = await asked();
  const id = await source.send(post, signal);
  expect(await source.send(post, signal)).toBe(id);
  expect(feishu.sent).toMatchObject([
    { message_id: id, root_id: request.message_id, thread_id: expect.any(String), text: post.text },
  ]);
  expect(await source.send({ ...post, key: 'next' }, signal)).not.toBe(id);
});

test('an answer in a direct chat, or where there are no topics, is a plain reply', async () => {
  for (const chat of [DIRECT, TEAM]) {
    const { source, feishu, request, post } = await asked({ chat });
    feishu.chats[TEAM].noTopics = true;
    await source.send(post, signal);
    expect(feishu.sent.map((sent) => [sent.parent_id, sent.thread_id])).toEqual([[request.message_id, undefined]]);
  }
});

test('the answer to a recalled request goes to the chat, and a reply to it reaches the same Thread', async () => {
  const { source, feishu, request, post, findTrigger } = await asked();
  request.deleted = true;
  await source.send(post, signal);
  expect(findTrigger(await feishu.say('thanks', { replyTo: feishu.sent[0] })).thread).toBe(post.thread);
});

test.each([
  ['a topic', TEAM, false],
  ['a direct chat', DIRECT, false],
  ['the chat, the request being recalled,', TEAM, true],
])('a post stored in %s whose answer was lost is found', async (_, chat, recalled) => {
  const { source, feishu, request, post } = await asked({ chat });
  const since = new Date();
  request.deleted = recalled;
  expect(await source.findSent(post, since)).toBeUndefined();
  feishu.fail(recalled ? /POST \/im\/v1\/messages\?/ : /reply/, { status: 502, body: 'Bad Gateway' }, { stored: true });
  await expect(source.send(post, signal)).rejects.toThrow(RetryableError);
  expect(await source.findSent(post, since)).toBe(feishu.sent[0].message_id);
  expect(await source.findSent({ ...post, text: 'Other words' }, since)).toBeUndefined();
});

test('the same words in an earlier post, or in another Thread, are not taken for this post', async () => {
  const { source, feishu, post, own } = await asked();
  const since = new Date();
  feishu.chats[TEAM].noTopics = true;
  own.push(await source.send({ ...post, key: 'earlier' }, signal));
  await source.send({ ...post, thread: threadName(feishu.write('another')) }, signal);
  expect(await source.findSent(post, since)).toBeUndefined();
});

test.each([
  [{ body: { code: 230027, msg: 'Lack of necessary permissions.' } }, PermanentError, /230027.*publish a new version/],
  [{ status: 400, body: { code: 230028, msg: 'No pass.' } }, PermanentError, /No pass/],
  [{ body: { code: 10014, msg: 'app secret invalid' } }, RetryableError, /FEISHU_APP_SECRET/],
  [{ status: 401, body: '' }, RetryableError, /FEISHU_APP_SECRET/],
  [{ body: '<html>' }, PermanentError, /FEISHU_DOMAIN/],
  [{ status: 400, body: { code: 230020, msg: 'Too often' } }, RetryableError, /Too often/],
  [{ status: 500, body: '' }, RetryableError, /500/],
])('%j is never taken for sent, and is tried once', async (answer, kind, message) => {
  const { source, feishu, post } = await asked();
  feishu.fail(/reply/, answer);
  const error = await source.send(post, signal).catch((error) => error);
  expect(error).toBeInstanceOf(kind);
  expect(error.message).toMatch(message);
  expect(feishu.sent).toEqual([]);
});

test('a rate limit says how long to wait', async () => {
  const { source, feishu, post } = await asked();
  feishu.fail(/reply/, {
    status: 429,
    headers: { 'x-ogw-ratelimit-reset': '7' },
    body: { code: 99991400, msg: 'limit' },
  });
  await expect(source.send(post, signal)).rejects.toMatchObject({ name: 'RetryableError', retryAfterMs: 7000 });
});

test('a revoked token is replaced at the next attempt', async () => {
  const { source, feishu, post } = await asked();
  await source.check();
  feishu.tokens.clear();
  await expect(source.send(post, signal)).rejects.toThrow(RetryableError);
  expect(await source.send(post, signal)).toBe(feishu.sent[0].message_id);
});

test('a send ends with its signal', async () => {
  const { source, feishu, post } = await asked();
  const controller = new AbortController();
  feishu.fail(/reply/, 'never');
  const sending = source.send(post, controller.signal);
  await until('the request arrives', () => feishu.requests.some(({ line }) => line.endsWith('reply')));
  controller.abort();
  await expect(sending).rejects.toThrow(/canceled/);
});

test('a request gets its reaction', async () => {
  const { source, feishu, request, post } = await asked();
  await source.acknowledge(post.answers);
  expect(feishu.reactions).toEqual([request.message_id]);
});
