import { z } from 'zod';
import { estimateTextTokens } from '../../domain/executor/compaction.js';
import type { ModelRequest, ToolOffer } from '../../ports/model-api.js';
import type { ToolDefinition } from '../../ports/tool.js';

/** A request whose tools still have their zod schemas. */
export type Question = ModelRequest<ToolDefinition>;

const HIDDEN_KEYWORDS = /^(\$schema|pattern|multipleOf|(exclusiveM|m)(in|ax)\w+)$/;
const offers = new WeakMap<ToolDefinition, ToolOffer>();

/** Every request pays for a schema's tokens, so limits and `null` are checked but not shown. */
function trimSchema(key: string, part: unknown): unknown {
  if (key === 'type' && Array.isArray(part)) return part.find((type) => type !== 'null');
  // An object under such a key is a parameter with that name, and no keyword.
  if (typeof part !== 'object') return HIDDEN_KEYWORDS.test(key) ? undefined : part;
  const { anyOf, ...rest } = { ...part } as { anyOf?: object[] };
  return anyOf ? { ...anyOf[0], ...rest } : part;
}

export function toOffer(tool: ToolDefinition): ToolOffer {
  const { name, description, parameters, jsonSchema } = tool;
  const offer = offers.get(tool) ?? {
    name,
    description,
    parameters: jsonSchema ?? JSON.parse(JSON.stringify(z.toJSONSchema(parameters, { io: 'input' }), trimSchema)),
  };
  offers.set(tool, offer);
  return offer;
}

/** The tokens that a request takes before its first entry. */
export function estimateFixedTokens({ system, tools }: Pick<Question, 'system' | 'tools'>): number {
  return estimateTextTokens(system + JSON.stringify(tools.map(toOffer)));
}
