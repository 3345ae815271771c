/** A loopback Feishu for the real SDK: the messages API, and the long connection with its protobuf frames. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as bodyOf } from 'node:stream/consumers';
import { WebSocketServer } from 'ws';

export const APP_ID = 'cli_0123456789abcdef';
export const APP_SECRET = 'feishu-app-secret-for-tests';
export const BOT = 'ou_bot';
export const ANA = 'ou_ana';
export const BO = 'ou_bo';
export const TEAM = 'oc_team';
export const DIRECT = 'oc_direct';

const varint = (n) => (n < 128 ? [n] : [(n & 127) | 128, ...varint(n >>> 7)]);
const field = (number, value) =>
  typeof value === 'number'
    ? Buffer.from([number << 3, ...varint(value)])
    : Buffer.concat([Buffer.from([(number << 3) | 2, ...varint(Buffer.byteLength(value))]), Buffer.from(value)]);

/** A frame's fields: 1 and 2 are ids, 3 the service, 4 control (0) or data (1), 5 each header, 8 the payload. */
function encodeFrame(method, headers, payload) {
  const pairs = Object.entries(headers).map(([key, value]) => Buffer.concat([field(1, key), field(2, String(value))]));
  const fields = [field(1, 0), field(2, 0), field(3, 1), field(4, method), ...pairs.map((pair) => field(5, pair))];
  return Buffer.concat([...fields, field(8, payload)]);
}

function decodeFields(bytes) {
  const fields = {};
  let at = 0;
  const next = () => (bytes[at] < 128 ? bytes[at++] : (bytes[at++] & 127) + 128 * next());
  while (at < bytes.length) {
    const [tag, value] = [next(), next()];
    (fields[tag >> 3] ??= []).push(tag & 7 ? bytes.subarray(at, (at += value)) : value);
  }
  return fields;
}

const refuse = (code, msg, status = 400) => ({ status, body: { code, msg } });
const ok = (data) => ({ body: { code: 0, msg: 'success', data } });

function page(items, query) {
  const start = Number(query.get('page_token') ?? 0);
  const end = start + Number(query.get('page_size') ?? 20);
  if (end - start > 50) return refuse(230001, 'page_size is too large');
  const has_more = end < items.length;
  return ok({ items: items.slice(start, end), has_more, ...(has_more && { page_token: `${end}` }) });
}

export class FeishuStandIn {
  chats = { [TEAM]: { members: [ANA, BO] }, [DIRECT]: { direct: true } };
  names = { [ANA]: 'Ana Lima', [BO]: '陈波', [BOT]: 'Widget Helper' };
  files = {};
  messages = [];
  reactions = [];
  requests = [];
  uuids = new Map();
  tokens = new Set<string>();
  /** How far Feishu's clock is ahead of this machine's. */
  clockAhead = 0;
  /** Set to leave the WebSocket handshake unanswered. */
  stalled = false;
  sockets = new Set();
  #faults = [];
  #acks = new Map();
  #count = 0;
  #lastAt = 0;
  #server = createServer((request, response) => void this.#serve(request, response));
  #ws = new WebSocketServer({ noServer: true });

  static async start() {
    const feishu = new FeishuStandIn();
    feishu.#server.on('upgrade', (request, socket, head) => feishu.#upgrade(request, socket, head));
    await once(feishu.#server.listen(0, '127.0.0.1'), 'listening');
    return feishu;
  }

  get url() {
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  get env() {
    return { FEISHU_APP_ID: APP_ID, FEISHU_APP_SECRET: APP_SECRET, FEISHU_DOMAIN: this.url };
  }

  /** From the first ping on: the SDK drops a frame that arrives together with the handshake. */
  get connected() {
    return [...this.#ws.clients].some((client) => client.pinged);
  }

  /** What the agent has posted, each with its `text` as a reader sees it. */
  get sent() {
    const lines = ({ body }) => JSON.parse(body.content).content.map((line) => line.map(({ text }) => text).join(''));
    return this.messages.filter(({ sender }) => sender.id === APP_ID).map((m) => ({ ...m, text: lines(m).join('\n') }));
  }

  disconnect() {
    for (const socket of this.sockets) socket.destroy();
  }

  async close() {
    this.disconnect();
    this.#server.closeAllConnections();
    await new Promise((resolve) => this.#server.close(resolve));
  }

  /** Answers the next request that matches with `answer`, or never. With `stored`, the request has its effect first. */
  fail(pattern, answer, { stored = false } = {}) {
    this.#faults.push({ pattern, answer, stored });
  }

  /** Stores a message and sends no event. In `text`, `<@ou_…>` is a mention. */
  write(text, { chat = TEAM, from = ANA, replyTo = null, inTopic = false, type = 'text' } = {}) {
    const ids = [];
    const content = type === 'text' ? { text: text.replace(/<@(\w+)>/g, (_, id) => `@_user_${ids.push(id)}`) } : text;
    const parent = this.messages.find(({ message_id }) => message_id === replyTo?.message_id);
    if (parent && inTopic) parent.thread_id ??= `omt_${++this.#count}`;
    const app = from.startsWith('cli_');
    const message = {
      message_id: `om_${++this.#count}`,
      chat_id: parent?.chat_id ?? chat,
      ...(parent && { parent_id: parent.message_id, root_id: parent.root_id ?? parent.message_id }),
      ...(parent?.thread_id && { thread_id: parent.thread_id }),
      create_time: `${(this.#lastAt = Math.max(this.#lastAt + 1, Date.now() + this.clockAhead))}`,
      msg_type: type,
      deleted: false,
      sender: { id: from, id_type: app ? 'app_id' : 'open_id', sender_type: app ? 'app' : 'user' },
      body: { content: JSON.stringify(content) },
      mentions: ids.map((id, index) => ({ key: `@_user_${index + 1}`, id, id_type: 'open_id', name: this.names[id] })),
    };
    this.messages.push(message);
    return message;
  }

  /** Writes a message, and resolves once its event is acknowledged. */
  async say(text, options = {}) {
    const message = this.write(text, options);
    const code = await this.deliver(message);
    if (code !== 200) throw new Error(`The event was answered with ${code}.`);
    return message;
  }

  /** Sends a message's event, as often as it is called, and gives the acknowledgement's code. */
  deliver({ sender, body, msg_type, mentions, ...place }) {
    return this.emit('im.message.receive_v1', {
      sender: { sender_id: { open_id: sender.id }, sender_type: sender.sender_type },
      message: {
        ...place,
        chat_type: this.chats[place.chat_id]?.direct ? 'p2p' : 'group',
        message_type: msg_type,
        content: body.content,
        mentions: mentions.map(({ key, id, name }) => ({ key, id: { open_id: id }, name })),
      },
    });
  }

  /** Sends any event, in two frames as Feishu does with a large one. */
  emit(event_type, event) {
    const [client] = this.#ws.clients;
    const message_id = `frame_${++this.#count}`;
    const bytes = Buffer.from(JSON.stringify({ schema: '2.0', header: { event_id: message_id, event_type }, event }));
    for (const [seq, part] of [bytes.subarray(0, 40), bytes.subarray(40)].entries()) {
      client.send(encodeFrame(1, { type: 'event', message_id, sum: 2, seq, trace_id: message_id }, part));
    }
    return new Promise<number>((resolve, reject) => {
      this.#acks.set(message_id, resolve);
      setTimeout(reject, 30_000, new Error(`${event_type} was never acknowledged.`)).unref();
    });
  }

  #upgrade(request, socket, head) {
    this.sockets.add(socket.on('close', () => this.sockets.delete(socket)).on('error', () => {}));
    if (this.stalled) return void socket.resume().on('end', () => socket.destroy());
    this.#ws.handleUpgrade(request, socket, head, (client) =>
      client.on('message', (bytes) => {
        const frame = decodeFields(bytes);
        const headers = Object.fromEntries(frame[5].map(decodeFields).map((pair) => [`${pair[1]}`, `${pair[2]}`]));
        client.pinged = true;
        if (headers.type === 'ping') client.send(encodeFrame(0, { type: 'pong' }, JSON.stringify(CLIENT_CONFIG)));
        else this.#acks.get(headers.message_id)?.(JSON.parse(frame[8][0]).code);
      }),
    );
  }

  async #serve(request, response) {
    const url = new URL(request.url, this.url);
    const data = JSON.parse((await bodyOf(request).catch(() => '')) || '{}');
    const line = `${request.method} ${url.pathname.replace('/open-apis', '')}`;
    this.requests.push({ line, data });
    const index = this.#faults.findIndex(({ pattern }) => pattern.test(line + url.search));
    const [fault] = index < 0 ? [] : this.#faults.splice(index, 1);
    const token = request.headers.authorization?.replace('Bearer ', '');
    const real = !fault || fault.stored ? this.#answer(line, url.searchParams, data, token) : undefined;
    const answer = fault ? fault.answer : real;
    if (answer === 'never') return;
    const { status = 200, headers, body } = answer;
    const date = new Date(Date.now() + this.clockAhead).toUTCString();
    response.writeHead(status, { 'content-type': 'application/json; charset=utf-8', date, ...headers });
    response.end(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  }

  #answer(line, query, data, token) {
    if (line === 'POST /callback/ws/endpoint') {
      if (data.AppSecret !== APP_SECRET) return { body: { code: 514, msg: 'auth failed', data: {} } };
      return ok({
        URL: `${this.url.replace('http', 'ws')}/ws?a=1&device_id=1&service_id=1`,
        ClientConfig: CLIENT_CONFIG,
      });
    }
    if (line === 'POST /auth/v3/tenant_access_token/internal') {
      if (data.app_id !== APP_ID || data.app_secret !== APP_SECRET) return refuse(10014, 'app secret invalid', 200);
      const tenant_access_token = `t-tenant-token-${++this.#count}`;
      this.tokens.add(tenant_access_token);
      return { body: { code: 0, tenant_access_token, expire: 7200 } };
    }
    if (!this.tokens.has(token)) return refuse(99991663, 'Invalid access token for authorization.');

    const [, id, key] = /\/((?:om|oc|ou)_\w+)(?:\/resources\/(\w+))?/.exec(line) ?? [];
    const message = this.messages.find(({ message_id }) => message_id === id);
    const outside = refuse(230002, 'The bot can not be outside the group.');
    if (id?.startsWith('om_') && !message) return refuse(230001, 'invalid message_id');
    if (id?.startsWith('oc_') && !this.chats[id]) return outside;
    switch (line.replace(`/${id}`, '/:id').replace(`/${key}`, '')) {
      case 'GET /bot/v3/info':
        return { body: { code: 0, bot: { open_id: BOT, app_name: this.names[BOT] } } };
      case 'GET /contact/v3/users/:id':
        return this.names[id] ? ok({ user: { name: this.names[id] } }) : refuse(41050, 'no user authority error');
      case 'GET /im/v1/chats': {
        const groups = Object.keys(this.chats).filter((chat) => !this.chats[chat].direct);
        return page(
          groups.map((chat_id) => ({ chat_id })),
          query,
        );
      }
      case 'GET /im/v1/chats/:id':
        return ok({ external: this.chats[id].external ?? false });
      case 'GET /im/v1/chats/:id/members':
        return page(
          this.chats[id].members.map((member_id) => ({ member_id })),
          query,
        );
      case 'GET /im/v1/messages': {
        const container = query.get('container_id');
        const isChat = query.get('container_id_type') === 'chat';
        if (isChat && !this.chats[container]) return outside;
        const items = this.messages.filter(({ chat_id, thread_id, root_id }) =>
          isChat ? chat_id === container && !(thread_id && root_id) : thread_id === container,
        );
        return page(query.get('sort_type') === 'ByCreateTimeDesc' ? items.reverse() : items, query);
      }
      case 'GET /im/v1/messages/:id':
        return ok({ items: [message] });
      case 'GET /im/v1/messages/:id/resources': {
        const file = this.files[key];
        return file ? { headers: { 'content-type': file.type }, body: file.data } : refuse(234003, 'File not in msg.');
      }
      case 'POST /im/v1/messages/:id/reactions':
        if (!this.reactions.includes(id)) this.reactions.push(id);
        return ok({ reaction_type: data.reaction_type });
      case 'POST /im/v1/messages/:id/reply':
        if (message.deleted) return refuse(230011, 'The message was withdrawn.');
        if (data.reply_in_thread && this.chats[message.chat_id].noTopics) return refuse(230071, 'No reply in thread.');
        return this.#post(data, { replyTo: message, inTopic: data.reply_in_thread });
      case 'POST /im/v1/messages':
        return this.chats[data.receive_id] ? this.#post(data, { chat: data.receive_id }) : outside;
      default:
        return { status: 404, body: '404 page not found' };
    }
  }

  #post({ uuid, msg_type, content }, place) {
    if (uuid?.length > 50) return refuse(230001, 'uuid is too long');
    // Rich text is sent under a language, and read back without it.
    const message =
      this.uuids.get(uuid) ?? this.write(JSON.parse(content).zh_cn, { ...place, from: APP_ID, type: msg_type });
    if (uuid) this.uuids.set(uuid, message);
    return ok(message);
  }
}

const CLIENT_CONFIG = { PingInterval: 120, ReconnectCount: -1, ReconnectInterval: 0.1, ReconnectNonce: 0 };
