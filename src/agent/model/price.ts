import { calculateCost } from '../../domain/usage/cost.js';
import { ModelError, type ReportedUsage } from '../../ports/model-api.js';
import type { Endpoint } from './endpoint.js';

const NO_USAGE = { inputTokens: 0, cachedTokens: 0, outputTokens: 0 };

/** By endpoint, whether its provider has ever reported an answer's cost. Missing until it has answered. */
const reportsCost = new Map<string, boolean>();

/** An answer's cost in dollars: the provider's own figure, else by the `prices` setting, else by the price list. */
export async function findCost({ client, model, price }: Endpoint, usage: ReportedUsage): Promise<number | null> {
  if (typeof usage.cost === 'number') return usage.cost;
  if (price) return calculateCost(price, usage);
  const { makersPrice } = client.traits();
  // The list is large, so it is not loaded for a local server's own model, which it cannot know.
  if (!makersPrice && !client.address.startsWith('https:')) return null;
  const { calcPrice } = await import('@pydantic/genai-prices');
  const tokens = {
    input_tokens: usage.inputTokens,
    cache_read_tokens: usage.cachedTokens,
    cache_write_tokens: usage.cacheWriteTokens ?? 0,
    output_tokens: usage.outputTokens,
  };
  const listed =
    calcPrice(tokens, model, { providerApiUrl: client.address }) ??
    (makersPrice ? calcPrice(tokens, model.replace(/^.*\//, '')) : null);
  // The list gives 0 for an entry without prices, which does not show that the model is free.
  return listed && Object.keys(listed.model_price).length ? listed.total_price : null;
}

export function recordReportedCost({ id }: Endpoint, usage: ReportedUsage | undefined): void {
  reportsCost.set(id, reportsCost.get(id) || typeof usage?.cost === 'number');
}

/**
 * Throws if there is a budget in money and this model's answers have no known cost.
 * Gives false if only a first answer can show whether its provider reports costs.
 */
export async function checkPrice(endpoint: Endpoint): Promise<boolean> {
  const reports = reportsCost.get(endpoint.id);
  if (!endpoint.needsPrice || reports || (await findCost(endpoint, NO_USAGE)) !== null) return true;
  if (reports === undefined) return false;
  throw new ModelError(
    'noPrice',
    `A budget in money needs a price, and none is known for ${endpoint.model}. Add it to \`prices\` in the executor settings, or unset maxCostPerTicket and maxCostPerDay.`,
  );
}
