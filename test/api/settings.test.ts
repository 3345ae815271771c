import { expect, test } from '@jest/globals';
import { RetryableError } from '../../src/domain/errors.js';
import { BLOCKS } from '../support/store.js';
import { startApi } from './backend.js';

test('every block comes with its defaults, and can be saved as it came', async () => {
  const { call, get } = await startApi();
  const { blocks } = await get('settings');
  expect(Object.keys(blocks)).toEqual(Object.keys(BLOCKS));
  expect(blocks.executor).toMatchObject({ revision: 0, value: { maxWorkers: 3 } });
  for (const name of Object.keys(BLOCKS)) {
    const saved = await call('PUT', `settings/${encodeURIComponent(name)}`, blocks[name]);
    expect(saved.json).toMatchObject({ saved: true, revision: 1, policy_changed: false });
  }
});

test('a save checks the setup, tells the workflows, and says whether the Policy changed', async () => {
  const { call, get, control, checkSetup } = await startApi();
  const { policyVersion } = await get('settings');
  const { json } = await call('PUT', 'settings/eval', { value: { mode: 'auto' }, revision: 0 });
  expect(json).toEqual({
    saved: true,
    revision: 1,
    policy_changed: true,
    restarting: false,
    context_delivery: 'delivered',
  });
  expect([checkSetup.mock.calls.length, control.settingsChanged.mock.calls.length]).toEqual([1, 1]);
  expect((await get('settings')).policyVersion).toBe(policyVersion + 1);
});

test('a save that Temporal cannot be told of is still called saved', async () => {
  const { call, control, checkSetup } = await startApi();
  for (const step of [checkSetup, control.settingsChanged]) step.mockRejectedValue(new RetryableError('down'));
  const { json } = await call('PUT', 'settings/eval', { value: {}, revision: 0 });
  expect(json).toMatchObject({ saved: true, context_delivery: 'pending' });
});

test('of two saves on one revision, one is refused', async () => {
  const { call } = await startApi();
  const save = (maxWorkers) => call('PUT', 'settings/executor', { value: { maxWorkers }, revision: 0 });
  const refused = (await Promise.all([save(1), save(2)])).filter(({ status }) => status !== 200);
  expect(refused).toEqual([{ status: 409, json: { error: 'Settings changed. Reload before saving.' } }]);
});

test.each([
  ['source:github', { value: { config: { pollSeconds: -1 } }, revision: 0 }, 400, ['config', 'pollSeconds']],
  ['eval', { value: {} }, 400, ['revision']],
  ['eval', { value: {}, revision: 2 ** 40 }, 400, ['revision']],
  ['eval', { revision: 0 }, 400, ['value']],
  ['eval', { value: {}, revision: 0, force: true }, 400, ['force']],
  ['executor', { value: { maxTokenPerDay: 5 }, revision: 0 }, 400, ['maxTokenPerDay']],
  ['policy', { value: { sources: { github: { alowed: [] } } }, revision: 0 }, 400, ['sources', 'github', 'alowed']],
  ['eval', '{"value":', 400, undefined],
  ['constructor', { value: {}, revision: 0 }, 404, undefined],
])('saving %s as %j gets %i and changes nothing', async (name, body, status, path) => {
  const { call, get } = await startApi();
  const before = await get('settings');
  const answer = await call('PUT', `settings/${name}`, body);
  expect([answer.status, typeof answer.json.error, answer.json.issues?.[0].path]).toEqual([status, 'string', path]);
  expect(await get('settings')).toEqual(before);
});

test('every version of the instructions is kept, and restoring one makes a new one', async () => {
  const { call, get } = await startApi();
  const save = (scope, baseRevision) => call('PUT', 'prompts', { config: { sections: { scope } }, baseRevision });
  const restore = (revision, baseRevision) => call('POST', 'prompts/restore', { revision, baseRevision });
  await save('First.', 0);
  await save('Second.', 1);
  const refused = [await save('Late.', 1), await restore(1, 1), await restore(9, 2)];
  expect(refused.map(({ status }) => status)).toEqual([409, 409, 404]);
  await restore(1, 2);
  expect(await get('prompts')).toMatchObject({ revision: 3, config: { sections: { scope: 'First.' } } });
  expect(await get('prompts/versions?limit=2')).toMatchObject({
    versions: [{ revision: 3 }, { revision: 2 }],
    next: 2,
  });
  expect(await get('prompts/versions?limit=2&before=2')).toMatchObject({
    versions: [{ revision: 1 }, { revision: 0 }],
    next: null,
  });
});

test('the OpenAPI document describes routes from their schemas, and every reference in it resolves', async () => {
  const document = await (await startApi()).get('openapi.json');
  expect(document.paths['/tickets/{id}'].get.parameters).toMatchObject([{ name: 'id', in: 'path', required: true }]);
  expect(document.paths['/lessons/{id}'].delete.parameters).toMatchObject([
    { name: 'id', in: 'path', required: true, schema: { type: 'integer', minimum: 0 } },
    { name: 'revision', in: 'query', required: false, schema: { type: 'integer' } },
  ]);
  expect(document.paths['/prompts'].put.requestBody.content['application/json'].schema.required).toContain(
    'baseRevision',
  );
  for (const [, pointer] of JSON.stringify(document).matchAll(/"\$ref":"#\/([^"]*)"/g)) {
    expect(document).toHaveProperty(pointer.split('/'));
  }
});

test('a credential in an MCP server’s plain variables is refused, unless it is stored already', async () => {
  const { call, store } = await startApi();
  const block = (env) => ({ mcpServers: { tracker: { command: 'server', tools: [], env } } });
  await store.settings.save('executor', block({ OLD_TOKEN: 'stored' }), 0);
  const save = (env) => call('PUT', 'settings/executor', { value: block(env), revision: 1 });
  const { status, json } = await save({ TRACKER_API_KEY: 'typed' });
  expect([status, JSON.stringify(json)]).toEqual([400, expect.stringMatching(/TRACKER_API_KEY.*secretVariables/)]);
  expect((await save({ OLD_TOKEN: 'stored', MAX_TOKENS: '9', TOKEN_FILE: '/etc/t' })).status).toBe(200);
});
