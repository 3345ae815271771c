import OpenAI, { type APIError } from 'openai';
import type { Settings } from '../../domain/settings/blocks.js';
import type { ModelChoice, Price } from '../../domain/settings/model.js';
import type { Services } from '../services.js';
import { ModelError, unwrapError } from './errors.js';

export type ModelServices = Pick<Services, 'env' | 'secrets' | 'store'>;

/** The settings blocks that choose a model. Memory and compaction use the Executor's. */
export type Block = 'executor' | 'eval';

/** The SDK keeps only the `error` field of a refusal's body, which many providers do not have. */
class Client extends OpenAI {
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return super.makeStatusError(status, body && { error: unwrapError(body) }, text, headers);
  }
}

/** One model, ready to be asked. */
export interface Endpoint extends Pick<ModelChoice, 'model' | 'api' | 'apiKeyVariable' | 'reasoningEffort' | 'vision'> {
  client: OpenAI;
  address: string;
  /** Names the provider in stored reasoning. It follows the setting, so the default provider may change its address. */
  provider: string;
  silenceMs: number;
  /** From the `prices` setting. */
  price?: Price;
  /** Whether there is a budget in money. */
  needsPrice: boolean;
}

/** A model, and the one that takes over while it is down. */
export interface Models {
  first: Endpoint;
  /** Throws if it is not set up, which must not keep the first from working. */
  fallback?: () => Endpoint;
}

function endpoint({ env, secrets }: ModelServices, choice: ModelChoice, executor: Settings['executor']): Endpoint {
  const { model, reasoningEffort, vision } = choice;
  const provider = choice.baseUrl || executor.baseUrl;
  const shared = provider === executor.baseUrl;
  // One provider's key is never sent to another.
  const apiKeyVariable = choice.apiKeyVariable || (shared ? executor.apiKeyVariable || 'OPENAI_API_KEY' : '');
  if (!apiKeyVariable) {
    throw new ModelError('keyUnset', `${model} has a provider of its own. Name its key’s variable in apiKeyVariable.`);
  }
  const apiKey = env[apiKeyVariable]?.trim();
  if (!apiKey) {
    throw new ModelError(
      'keyUnset',
      `${apiKeyVariable} is not set. Set it to the model provider’s key, or to “none” if it needs none, and restart.`,
    );
  }
  secrets.add(apiKey);
  if (/[^ -~]/.test(apiKey)) {
    throw new ModelError(
      'keyRefused',
      `${apiKeyVariable} holds a character that no key has. Copy it again, and restart.`,
    );
  }
  if (!model)
    throw new ModelError(
      'modelUnset',
      'No model is chosen. Set SUPERAGENT_MODEL, or `model` in the executor settings.',
    );

  // People paste the address of the route, too.
  const baseURL =
    (provider || env.OPENAI_BASE_URL)?.trim().replace(/(\/chat\/completions|\/responses)?\/*$/, '') || null;
  if (baseURL && !(/^https?:\/\//.test(baseURL) && URL.canParse(baseURL))) {
    throw new ModelError(
      'addressInvalid',
      'OPENAI_BASE_URL is not an address. Begin it with https:// or http://, and restart.',
    );
  }
  const client = new Client({ apiKey, baseURL, maxRetries: 0, logLevel: 'off' });
  return {
    client,
    address: client.baseURL,
    api: choice.api === 'auto' && shared ? executor.api : choice.api,
    provider,
    model,
    apiKeyVariable,
    reasoningEffort,
    vision,
    silenceMs: executor.silenceSeconds * 1000,
    price: Object.entries(executor.prices).find(([name]) => name.toLowerCase() === model.toLowerCase())?.[1],
    needsPrice: (executor.maxCostPerTicket ?? executor.maxCostPerDay) !== null,
  };
}

/**
 * Today's models of a block. What it leaves unset is the Executor's.
 * `name` tells the first model from others, also where `open` throws because it is not set up.
 */
export async function chooseModels(
  services: ModelServices,
  block: Block,
): Promise<{ name: string; open: () => Models }> {
  const executor = await services.store.settings.get('executor');
  const settings = block === 'executor' ? executor : await services.store.settings.get(block);
  const first = { ...settings, model: settings.model || executor.model };
  const fallback = settings.fallback.model ? settings.fallback : executor.fallback;
  if (fallback.apiKeyVariable) services.secrets.add(services.env[fallback.apiKeyVariable]?.trim());
  return {
    name: [first.model, first.baseUrl || executor.baseUrl, first.apiKeyVariable || executor.apiKeyVariable].join(' '),
    open: () => ({
      first: endpoint(services, first, executor),
      fallback: fallback.model ? () => endpoint(services, fallback, executor) : undefined,
    }),
  };
}
