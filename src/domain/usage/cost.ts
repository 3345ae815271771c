import type { Usage } from '../executor/transcript.js';
import type { Price } from '../settings/model.js';

/** In dollars. Cached input costs as much as any other, unless it has a price of its own. */
export function calculateCost({ input, output, cachedInput }: Price, usage: Usage): number {
  const { inputTokens, cachedTokens, outputTokens } = usage;
  return ((inputTokens - cachedTokens) * input + cachedTokens * (cachedInput ?? input) + outputTokens * output) / 1e6;
}

/** Cents, or two digits of an amount under one, so that what was spent never reads as nothing. */
export function formatCost(dollars: number | null | undefined): string {
  if (typeof dollars !== 'number') return 'unknown';
  const digits = dollars > 0 && dollars < 0.01 ? { maximumSignificantDigits: 2 } : {};
  return dollars.toLocaleString('en-US', { style: 'currency', currency: 'USD', ...digits });
}

/** The share of the input that came from the provider's cache, from 0 to 1. */
export function cachedShare({ inputTokens, cachedTokens }: Usage): number {
  return inputTokens && cachedTokens / inputTokens;
}

export function formatUsage(usage: Usage): string {
  const cached = Math.round(cachedShare(usage) * 100);
  return `${usage.inputTokens} tokens in (${cached}% cached), ${usage.outputTokens} out, cost ${formatCost(usage.cost)}`;
}
