import { openai } from '../../src/plugins/openai/plugin.js';

/** The part of the services that reaches models: the real plug-in, set up by `env`. */
export async function connectModelApi(env, secrets) {
  return { env, secrets, connections: { openai: await openai.connect({ env, secrets }) } };
}
