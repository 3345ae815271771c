import { feishu } from '../../../src/plugins/feishu/plugin.js';
import { ANA, BOT, FeishuStandIn, TEAM } from '../../support/feishu.js';
import { connectPlugin } from '../driver.js';

export async function driveFeishu() {
  const server = await FeishuStandIn.start();
  /** The stand-in uses each fault once. */
  function answerAll(answer) {
    for (let count = 0; count < 100; count++) server.fail(/./, answer);
  }
  return {
    plugin: feishu,
    connect: (intake) => connectPlugin(feishu, { env: server.env, intake, config: { chats: [{ chatId: TEAM }] } }),
    close: () => server.close(),
    isConnected: () => server.connected,
    person: ANA,
    mention: `<@${BOT}>`,
    write: (text) => (server.connected ? server.say(text) : server.write(text)),
    posts: () => server.sent.map(({ text }) => text),
    missingThread: 'feishu:oc_gone/om_gone',
    goDown: () => answerAll({ status: 503, body: {} }),
    revokeCredentials: () => answerAll({ status: 401, body: {} }),
    loseNextAnswer: () => server.fail(/^POST .*\/reply/, { status: 502, body: {} }, { stored: true }),
  };
}
