import { calculateCost } from '../../domain/usage/cost.js';
import type { Endpoint } from './endpoint.js';
import { ModelError } from './errors.js';
import { findTraits } from './providers.js';
import type { ReportedUsage } from './usage.js';

const NO_USAGE = { inputTokens: 0, cachedTokens: 0, outputTokens: 0 };

/** Whether a model's provider has ever named an answer's cost. Only an answer shows it. */
const reportsCost = new Map<string, boolean>();

async function findListedCost(endpoint: Endpoint, usage: ReportedUsage): Promise<number | undefined> {
  const { address, model } = endpoint;
  const { makersPrice } = findTraits(endpoint);
  // The list is large, so it is not loaded for a local server's own model, which it cannot know.
  if (!makersPrice && !address.startsWith('https:')) return undefined;
  const { calcPrice } = await import('@pydantic/genai-prices');
  const tokens = {
    input_tokens: usage.inputTokens,
    cache_read_tokens: usage.cachedTokens,
    cache_write_tokens: usage.cacheWriteTokens ?? 0,
    output_tokens: usage.outputTokens,
  };
  const price =
    calcPrice(tokens, model, { providerApiUrl: address }) ??
    (makersPrice ? calcPrice(tokens, model.replace(/^.*\//, '')) : null);
  // The list gives 0 for an entry without prices, which does not show that the model is free.
  return price && Object.keys(price.model_price).length ? price.total_price : undefined;
}

async function findCalculatedCost(endpoint: Endpoint, usage: ReportedUsage): Promise<number | undefined> {
  return endpoint.price ? calculateCost(endpoint.price, usage) : findListedCost(endpoint, usage);
}

/** An answer's cost in dollars: the provider's own figure, else by the `prices` setting, else by the price list. */
export async function findCost(endpoint: Endpoint, usage: ReportedUsage): Promise<number | null> {
  return usage.cost ?? (await findCalculatedCost(endpoint, usage)) ?? null;
}

/** Takes note of a whole answer's usage, as its provider gave it. */
export function noteReportedCost({ address, model }: Endpoint, usage: ReportedUsage | undefined): void {
  const name = `${address} ${model}`;
  reportsCost.set(name, reportsCost.get(name) || typeof usage?.cost === 'number');
}

/**
 * Throws if there is a budget in money that this model's answers cannot be counted against.
 * Gives false while that is open, because its provider has yet to answer.
 */
export async function checkPrice(endpoint: Endpoint): Promise<boolean> {
  const { address, model, needsPrice } = endpoint;
  const reports = reportsCost.get(`${address} ${model}`);
  if (!needsPrice || reports || (await findCalculatedCost(endpoint, NO_USAGE)) !== undefined) return true;
  if (reports === undefined) return false;
  throw new ModelError(
    'noPrice',
    `A budget in money needs a price, and none is known for ${model}. Add it to \`prices\` in the executor settings, or unset maxCostPerTicket and maxCostPerDay.`,
  );
}
