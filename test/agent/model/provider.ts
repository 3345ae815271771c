import { randomUUID } from 'node:crypto';
import { askModel } from '../../../src/agent/model/ask.js';
import { Secrets } from '../../../src/domain/text/secrets.js';
import { connectModelApi } from '../../support/model-api.js';
import { BLOCKS, openStore } from '../../support/store.js';
import { afterTest, listen, never } from '../../workspace/site.js';

export const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
export const counted = (usage) => ({ choices: [], usage });
export const piece = (fields, called) => chunk({ tool_calls: [{ ...fields, function: called }] });
export const CALL = piece({ index: 0, id: 'a' }, { name: 'bash', arguments: '{"command":"ls"}' });
export const OK = [CALL, chunk({}, 'tool_calls')];
export const refusal = (status, message, rest) => ({ status, json: { error: { message, ...rest } } });

const HELLO = { system: 'Work.', entries: [{ role: 'user', text: 'Hello.' }], tools: [] };

export async function modelServices(executor) {
  const secrets = new Secrets();
  const store = await openStore({ file: ':memory:' }, secrets, { executor: { model: 'worker-model', ...executor } });
  afterTest(() => store.close());
  return { ...(await connectModelApi({ OPENAI_API_KEY: 'none' }, secrets)), store, forges: [] };
}

/**
 * A provider on loopback whose `answer(body, response)` gives a stream's events, or `{ status, json, headers }`.
 * It lists `worker-model` and `router-model`, and keeps each request in `bodies`.
 */
export async function startProvider(answer, settings) {
  const provider = { bodies: [], answer: typeof answer === 'function' ? answer : () => answer };
  const { url } = await listen(async (request, response) => {
    const send = ({ status = 200, json, headers }) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(json));
    if (request.method === 'GET') return send({ json: { data: [{ id: 'worker-model' }, { id: 'router-model' }] } });
    const body = JSON.parse(Buffer.concat(await request.toArray()));
    provider.bodies.push(body);
    const given = await provider.answer(body, response);
    if (!Array.isArray(given)) return send(given);
    response.end(given.map((event) => `data: ${event === 'done' ? '[DONE]' : JSON.stringify(event)}\n\n`).join(''));
  });
  // What is learned of a provider goes by its address, and a port may come again.
  const baseUrl = `${url}/${randomUUID()}`;
  const services = await modelServices({ baseUrl, ...settings });
  const { store } = services;
  return Object.assign(provider, {
    baseUrl,
    services,
    store,
    ask: (question, block = 'executor') => askModel(services, block, { ...HELLO, ...question }, { signal: never }),
    async configure(name, change) {
      const { value, revision } = await store.settings.block(name);
      await store.settings.save(name, BLOCKS[name].parse({ ...value, ...change }), revision);
    },
  });
}
