import type { ReportedUsage } from '../../ports/model-api.js';

interface Details {
  cached_tokens?: number;
  cache_write_tokens?: number;
}

/** The fields that providers give a `usage` of either API. */
export interface WireUsage extends Details {
  prompt_tokens?: number;
  input_tokens?: number;
  completion_tokens?: number;
  output_tokens?: number;
  total_tokens?: number;
  prompt_tokens_details?: Details;
  input_tokens_details?: Details;
  prompt_cache_hit_tokens?: number;
  cache_read_input_tokens?: number;
  cache_creation_input_tokens?: number;
  cost?: unknown;
  estimated_cost?: number;
  is_byok?: boolean;
  cost_details?: { upstream_inference_cost?: number };
}

const firstAmount = (...values: unknown[]) =>
  values.find((value): value is number => typeof value === 'number' && value >= 0);

const firstCount = (...values: unknown[]) => Math.round(firstAmount(...values.filter(Boolean)) ?? 0);

function readCost(usage: WireUsage): number | undefined {
  const cost = firstAmount(usage.cost, usage.estimated_cost);
  if (!usage.is_byok) return cost;
  // With the user's own key behind a gateway, `cost` is only the gateway's fee.
  const upstream = firstAmount(usage.cost_details?.upstream_inference_cost);
  return upstream === undefined ? undefined : upstream + (cost ?? 0);
}

export function readUsage(usage: WireUsage): ReportedUsage {
  const details = usage.prompt_tokens_details ?? usage.input_tokens_details;
  const input = firstCount(usage.prompt_tokens, usage.input_tokens);
  const cachedTokens = firstCount(
    details?.cached_tokens,
    usage.cached_tokens,
    usage.prompt_cache_hit_tokens,
    usage.cache_read_input_tokens,
  );
  const cacheWriteTokens = firstCount(details?.cache_write_tokens, usage.cache_creation_input_tokens);
  // Some count the cache beside the input, and some count thinking only in the total.
  const inCache = cachedTokens + cacheWriteTokens;
  const inputTokens = inCache > input ? input + inCache : input;
  const output = firstCount(usage.completion_tokens, usage.output_tokens);
  const outputTokens = Math.max(output, firstCount(usage.total_tokens) - inputTokens);
  return { inputTokens, cachedTokens, cacheWriteTokens, outputTokens, cost: readCost(usage) };
}
