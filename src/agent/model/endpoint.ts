import OpenAI from 'openai';
import type { ExecutorModelSettings, ModelChoice, ModelSettings } from '../../domain/settings/model.js';
import type { Parts } from '../parts.js';
import { ModelRefusal } from './errors.js';

export type ModelParts = Pick<Parts, 'env' | 'secrets' | 'store'>;

/** One model, ready to be asked. */
export interface Endpoint extends Pick<ModelChoice, 'model' | 'apiKeyVariable' | 'reasoningEffort' | 'vision'> {
  client: OpenAI;
  api: 'chat' | 'responses';
  /** Names the provider in stored reasoning. It follows the setting, so the default provider may change its address. */
  provider: string;
  silenceMs: number;
}

/** A model, and the one that takes over while it is down. */
export interface Models {
  first: Endpoint;
  /** Throws if it is not set up, which must not keep the first from working. */
  fallback?: () => Endpoint;
}

function endpoint({ env, secrets }: ModelParts, choice: ModelChoice, executor: ExecutorModelSettings): Endpoint {
  const { model, reasoningEffort, vision } = choice;
  const provider = choice.baseUrl || executor.baseUrl;
  const shared = provider === executor.baseUrl;
  // One provider's key is never sent to another.
  const apiKeyVariable = choice.apiKeyVariable || (shared ? executor.apiKeyVariable || 'OPENAI_API_KEY' : '');
  if (!apiKeyVariable) {
    throw new ModelRefusal(
      'keyUnset',
      `${model} has a provider of its own. Name its key’s variable in apiKeyVariable.`,
    );
  }
  const apiKey = env[apiKeyVariable]?.trim();
  if (!apiKey) {
    throw new ModelRefusal(
      'keyUnset',
      `${apiKeyVariable} is not set. Set it to the model provider’s key, or to “none” if it needs none, and restart.`,
    );
  }
  secrets.add(apiKey);
  if (/[^ -~]/.test(apiKey)) {
    throw new ModelRefusal(
      'keyRefused',
      `${apiKeyVariable} holds a character that no key has. Copy it again, and restart.`,
    );
  }
  if (!model)
    throw new ModelRefusal(
      'modelUnset',
      'No model is chosen. Set SUPERAGENT_MODEL, or `model` in the executor settings.',
    );

  // People paste the address of the route, too.
  const baseURL =
    (provider || env.OPENAI_BASE_URL)?.trim().replace(/(\/chat\/completions|\/responses)?\/*$/, '') || null;
  if (baseURL && !(/^https?:\/\//.test(baseURL) && URL.canParse(baseURL))) {
    throw new ModelRefusal(
      'unreachable',
      'OPENAI_BASE_URL is not an address. Begin it with https:// or http://, and restart.',
    );
  }
  const client = new OpenAI({ apiKey, baseURL, maxRetries: 0, logLevel: 'off' });
  const chosen = choice.api === 'auto' && shared ? executor.api : choice.api;
  const usual = new URL(client.baseURL).hostname === 'api.openai.com' ? 'responses' : 'chat';
  const api = chosen === 'auto' ? usual : chosen;
  return {
    client,
    api,
    provider,
    model,
    apiKeyVariable,
    reasoningEffort,
    vision,
    silenceMs: executor.silenceSeconds * 1000,
  };
}

/** The models that `settings` name. What they leave unset is the Executor's. */
export function modelsOf(
  parts: ModelParts,
  executor: ExecutorModelSettings,
  settings: ModelSettings = executor,
): Models {
  const fallback = settings.fallback.model ? settings.fallback : executor.fallback;
  if (fallback.apiKeyVariable) parts.secrets.add(parts.env[fallback.apiKeyVariable]?.trim());
  return {
    first: endpoint(parts, { ...settings, model: settings.model || executor.model }, executor),
    fallback: fallback.model ? () => endpoint(parts, fallback, executor) : undefined,
  };
}

/** Today's models of the Executor, or of the router. */
export async function modelsFor(parts: ModelParts, block: 'executor' | 'eval'): Promise<Models> {
  const { settings } = parts.store;
  return modelsOf(parts, await settings.get('executor'), await settings.get(block));
}
