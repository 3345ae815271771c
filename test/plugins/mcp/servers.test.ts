import { resolve } from 'node:path';
import { describe, expect, jest, test } from '@jest/globals';
import { Secrets } from '../../../src/domain/text/secrets.js';
import { McpServers } from '../../../src/plugins/mcp/servers.js';
import { Rig } from '../../agent/rig.js';
import { call, report } from '../../support/model.js';
import { BLOCKS } from '../../support/store.js';
import { afterTest, until } from '../../workspace/site.js';
import { overHttp, TOKEN } from './server.js';

const tools = ['echo', 'get-sum', 'get-tiny-image', 'trigger-long-running-operation'];
const echo = (message) => call('all__echo', { message });
const overStdio = async () => ({
  command: process.execPath,
  args: [resolve('node_modules/@modelcontextprotocol/server-everything/dist/index.js'), 'stdio'],
});

async function start(server, steps) {
  const rig = await Rig.start({ settings: { mcpServers: { all: { tools, ...server } } } });
  rig.env.MCP_TOKEN = TOKEN;
  return rig.ask(steps);
}

describe.each([
  ['stdio', overStdio],
  ['streamable HTTP', overHttp],
])('a published server over %s', (_, transport) => {
  test('offers its allowed tools alone, and answers with text and pictures', async () => {
    const calls = [
      call('all__get-sum', { a: 2, b: 3 }),
      call('all__get-env', {}),
      call('all__get-sum', { a: 'x' }),
      call('all__get-tiny-image', {}),
    ];
    const rig = await start(await transport(), [calls, report('ready')]);
    await rig.run(2);
    expect(rig.seen.tools.filter((name) => name.includes('__'))).toEqual(tools.map((name) => `all__${name}`));
    expect(rig.seen.body.tools.at(-3).function.parameters.required).toEqual(['a', 'b']);
    expect((await rig.results()).slice(0, 3)).toEqual([
      'The sum of 2 and 3 is 5.',
      expect.stringContaining('there is no tool'),
      expect.stringMatching(/^Error: .*validation/i),
    ]);
    expect(rig.seen.raw).toContain('data:image/png;base64,');
  });

  test('that is slow costs one error', async () => {
    const rig = await start({ ...(await transport()), timeoutSeconds: 0.2 }, [
      call('all__trigger-long-running-operation', { duration: 2, steps: 1 }),
    ]);
    await rig.run();
    expect(await rig.results()).toEqual([expect.stringMatching(/timed out.*outcome is unknown/)]);
  });
});

test('a program gets the credentials named for it and no others, and the model sees none', async () => {
  const rig = await start(
    { ...(await overStdio()), tools: ['get-env'], secretVariables: ['MCP_TOKEN'], env: { PLAIN: 'yes' } },
    [call('all__get-env', {})],
  );
  await rig.run();
  const variables = JSON.parse((await rig.results())[0]);
  expect(variables).toMatchObject({ MCP_TOKEN: '[secret]', PLAIN: 'yes' });
  expect(variables).not.toHaveProperty('OPENAI_API_KEY');
});

test('a call that a crash interrupted is not made again', async () => {
  let calls = 0;
  const rig = await start(await overHttp({ onCall: () => ++calls }), [echo('once')]);
  await rig.answerStep();
  const crash = new AbortController();
  const first = rig.runCall(0, rig.ref(), crash.signal);
  await until(() => calls);
  crash.abort(new Error('Crashed.'));
  await expect(first).rejects.toThrow('Crashed.');
  await rig.restart().runCall();
  expect([calls, await rig.results()]).toEqual([1, [expect.stringContaining('outcome is unknown')]]);
});

test('a flood costs one bounded error, and the next call works', async () => {
  const floods = [
    (res) => res.writeHead(200, { 'content-type': 'text/event-stream' }).write(`data: ${'x'.repeat(11e6)}`) || true,
  ];
  const rig = await start(await overHttp({ onCall: (res) => floods.pop()?.(res) }), [
    [echo('flood'), echo('y'.repeat(200_000))],
  ]);
  await rig.run();
  const [flooded, long] = await rig.results();
  expect(flooded).toMatch(/^Error: The call failed: .{1,100}$/);
  expect(long).toMatch(/^Echo: y+\n\[… left out …\]\ny+$/);
  expect(long.length).toBeLessThanOrEqual(50_000);
});

test('a session that the server has forgotten is opened again', async () => {
  const sessions = new Map();
  const rig = await start(await overHttp({ sessions }), [[echo('lost'), echo('back')]]);
  await rig.answerStep();
  sessions.clear();
  await rig.run();
  expect(await rig.results()).toEqual([expect.stringContaining('The call failed'), 'Echo: back']);
});

test.each([
  [{ command: 'no-such-program' }, 'ENOENT'],
  [{ command: process.execPath, args: ['-e', 'console.error("No licence."); process.exit(1)'] }, 'No licence.'],
  [{ command: process.execPath, secretVariables: ['UNSET_TOKEN'] }, 'UNSET_TOKEN is not set'],
])('a server that is down costs one error that says why: %j', async (server, cause) => {
  const rig = await start(server, [echo('anyone?')]);
  await rig.run();
  const [result] = await rig.results();
  expect(result).toContain('is down, so nothing ran');
  expect(result).toContain(cause);
});

test('a change of the settings is in force at the next step, and any name becomes a valid one', async () => {
  const rig = await start({ command: 'no-such-program' }, [report('progress'), report('progress')]);
  await rig.run();
  await rig.configure('executor', {
    mcpServers: { other: { command: 'no-such-program', tools: ['a.b', 'a/b', 'x'.repeat(99)] } },
  });
  await rig.run();
  const names = rig.seen.tools.filter((name) => name.includes('__'));
  expect(new Set(names).size).toBe(3);
  for (const name of names) expect(name).toMatch(/^other__[\w-]{1,57}$/);
});

test.each([
  { tools },
  { tools, command: 'a', url: 'http://127.0.0.1/' },
  { command: 'a' },
  { tools, url: 'http://user:password@127.0.0.1/' },
  { tools, url: 'http://127.0.0.1/', tokenVariable: 'sk-a-value' },
])('the settings refuse %j', (server) => {
  expect(BLOCKS.executor.safeParse({ mcpServers: { all: server } }).success).toBe(false);
});

test('an allowed tool that a server gains later is offered, with no restart', async () => {
  const servers = [];
  const all = { ...(await overHttp({ servers })), tools: ['echo', 'later'] };
  const { mcpServers } = BLOCKS.executor.parse({ mcpServers: { all } });
  const mcp = new McpServers({ env: { MCP_TOKEN: TOKEN }, log: { warn() {} }, secrets: new Secrets() });
  afterTest(() => mcp.close());
  const offered = async () => (await mcp.tools(mcpServers)).map(({ name }) => name);
  expect(await offered()).toEqual(['all__echo']);
  servers[0].registerTool('later', {}, () => ({ content: [] }));
  const { now } = Date;
  const clock = jest.spyOn(Date, 'now').mockImplementation(() => now() + 60_000);
  afterTest(() => clock.mockRestore());
  await until(async () => (await offered()).length > 1);
  expect(await offered()).toEqual(['all__echo', 'all__later']);
});
