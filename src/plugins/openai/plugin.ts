import { httpAddress } from '../../domain/settings/values.js';
import type { Plugin } from '../../ports/plugin.js';
import type { InitStep } from '../../ports/plugin-setup.js';

const API_NAMES = ['chat', 'responses'];

const askModel: InitStep['ask'] = async (ask, env) => {
  const provider = 'The base URL of an OpenAI-compatible provider (empty for OpenAI)';
  const router = 'A cheaper model to route requests (empty for the same one)';
  return {
    OPENAI_BASE_URL: await ask.text({ message: provider, current: env.OPENAI_BASE_URL, optional: true }),
    OPENAI_API_KEY: await ask.secret({ message: 'Its API key', current: env.OPENAI_API_KEY, optional: true }),
    SUPERAGENT_MODEL: await ask.text({ message: 'The model that does the work', current: env.SUPERAGENT_MODEL }),
    SUPERAGENT_ROUTER_MODEL: await ask.text({ message: router, current: env.SUPERAGENT_ROUTER_MODEL, optional: true }),
  };
};

/** Chat Completions and the Responses API, at OpenAI or any provider that speaks them. */
export const openai: Plugin = {
  name: 'openai',
  variables: {
    OPENAI_API_KEY: { secret: true },
    OPENAI_BASE_URL: { schema: httpAddress('https://models.example.com/v1') },
  },
  modelApiNames: API_NAMES,
  panel: {
    title: ['OpenAI', 'OpenAI'],
    setup: {
      place: 'model',
      title: ['Model', '模型'],
      credentials: [['OPENAI_API_KEY']],
      note: [
        'Any OpenAI-compatible provider will do: add its address as OPENAI_BASE_URL. The model must be able to call tools.',
        '任何兼容 OpenAI 的服务商均可：用 OPENAI_BASE_URL 指定其地址。模型必须支持工具调用。',
      ],
    },
  },
  initSteps: async () => [{ title: 'Model', check: 'model', ask: askModel }],
  async connect(context) {
    const { createClient } = await import('./client.js');
    const api = { names: API_NAMES, keyVariable: 'OPENAI_API_KEY' };
    return { modelApi: { ...api, createClient: (target) => createClient(target, context) } };
  },
};
