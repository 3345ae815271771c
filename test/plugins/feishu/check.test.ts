import { expect, test } from '@jest/globals';
import { resolveOrigin } from '../../../src/plugins/feishu/app.js';
import { ANA, APP_SECRET, BO, BOT, TEAM } from '../../support/feishu.js';
import { rig } from './rig.js';

test.each([
  [undefined, 'https://open.feishu.cn'],
  [' Feishu ', 'https://open.feishu.cn'],
  ['Lark', 'https://open.larksuite.com'],
  ['larksuite.com', 'https://open.larksuite.com'],
  ['https://open.larksuite.com/app/cli_1', 'https://open.larksuite.com'],
  ['open.chat.example/', 'https://open.chat.example'],
  ['http://127.0.0.1:9/open-apis/', 'http://127.0.0.1:9'],
])('FEISHU_DOMAIN=%s means %s', (domain, origin) => {
  expect(resolveOrigin(domain)).toBe(origin);
});

test.each([
  [{ FEISHU_APP_ID: 'my-app' }, 'bad-app-id', /FEISHU_APP_ID must be cli_/],
  [{ FEISHU_APP_SECRET: '' }, 'no-secret', /FEISHU_APP_SECRET is not set/],
  [{ FEISHU_DOMAIN: 'not a host' }, 'bad-domain', /feishu, lark or/],
  [{ FEISHU_APP_SECRET: 'another-secret' }, 'credentials', /app secret invalid.*FEISHU_DOMAIN=lark/],
])('%j is a setup problem with its cure', async (env, code, detail) => {
  const { source } = await rig({}, env);
  expect(await source.check()).toMatchObject({ place: 'feishu', code, detail: expect.stringMatching(detail) });
});

test('a secret pasted with a line end works', async () => {
  const { source } = await rig({}, { FEISHU_APP_SECRET: `${APP_SECRET}\r\n` });
  expect(await source.check()).toBeNull();
});

test('a listed chat that the bot is not in is named', async () => {
  const { source } = await rig({ chats: [{ chatId: 'oc_gone', name: 'Design' }] });
  expect(await source.check()).toMatchObject({ code: 'chat', detail: expect.stringMatching(/Design.*Add the bot/) });
});

test('losing a chat that was once readable is no setup problem', async () => {
  const { source, feishu } = await rig();
  await source.check();
  delete feishu.chats[TEAM];
  expect(await source.check()).toBeNull();
});

test('an outage is `unreachable`, and no secret is in the problem or the log', async () => {
  const { source, feishu, logged, secrets } = await rig();
  expect(await source.check()).toBeNull();
  const [token] = feishu.tokens;
  expect(secrets.mask(`${token} ${APP_SECRET}`)).toBe('[secret] [secret]');
  await feishu.close();
  const problem = await source.check();
  expect(problem.code).toBe('unreachable');
  expect(logged).not.toEqual([]);
  expect(JSON.stringify([problem, logged])).not.toMatch(new RegExp(`${token}|${APP_SECRET}`));
});

test('a Source that is turned off asks Feishu nothing', async () => {
  const { source, feishu, settings } = await rig();
  settings.enabled = false;
  expect(await source.check()).toBeNull();
  expect(feishu.requests).toEqual([]);
});

test('the allowed list takes open ids and group chats, and never a name', async () => {
  const { source, feishu } = await rig();
  feishu.chats[TEAM].members.push(...Array.from({ length: 120 }, (_, n) => `ou_${n}`));
  expect(await source.identify('OU_Ana')).toBe(ANA);
  expect(await source.identify('Ana')).toBeUndefined();
  expect(await source.members(BO, BO)).toEqual([BO]);
  expect(await source.members(TEAM, TEAM)).toEqual(feishu.chats[TEAM].members);
});

test('a Ticket from a chat gets the bot and the chat as variables', async () => {
  const { source } = await rig();
  expect(await source.variables({ thread: `feishu:${TEAM}/om_1` })).toEqual({
    DSH_SUPERAGENT_FEISHU_BOT: BOT,
    DSH_SUPERAGENT_FEISHU_CHAT: TEAM,
  });
  expect(await source.variables({ thread: 'github:acme/widgets#1' })).toEqual({});
});
