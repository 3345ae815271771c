import { z } from 'zod';

export const VariableName = z
  .string()
  .trim()
  .regex(/^([A-Z_][A-Z0-9_]*)?$/, 'Write the name of an environment variable, such as MY_API_KEY, not its value.');

/** An address that may be stored and shown. */
export const PlainUrl = z
  .string()
  .trim()
  .regex(/^(https?:\/\/[^\s/@]+(\/\S*)?)?$/, 'Write an http or https address, with no password in it.')
  .refine((url) => !url || URL.canParse(url), 'This is not a valid address.');

/** One model at one provider. */
export const ModelChoice = z.object({
  model: z.string().trim().default('').describe('The name that the provider knows the model by.'),
  baseUrl: PlainUrl.default('').describe('The provider. Unset: the Executor’s, and for that the environment’s.'),
  apiKeyVariable: VariableName.default('').describe(
    'The environment variable with the provider’s key. Unset: the Executor’s, and for that the provider’s usual one.',
  ),
  api: z.enum(['auto', 'chat', 'responses']).default('auto').describe('Auto: the one that suits the provider.'),
  reasoningEffort: z.string().trim().max(20).default('').describe('Such as low or high. Unset: the provider’s choice.'),
  vision: z.boolean().default(true).describe('Whether pictures are sent to the model.'),
});
export type ModelChoice = z.infer<typeof ModelChoice>;

/** The part of the `executor` and `eval` blocks that says which model answers, and how. */
export const ModelSettings = ModelChoice.extend({
  fallback: ModelChoice.prefault({}).describe('A second model that takes over while the first is down.'),
});
export type ModelSettings = z.infer<typeof ModelSettings>;

/** In dollars for a million tokens. */
export const Price = z.object({
  input: z.number().min(0),
  output: z.number().min(0),
  cachedInput: z.number().min(0).nullish().meta({ default: null }).describe('Unset: the same as other input.'),
});
export type Price = z.infer<typeof Price>;

/** What only the Executor's model needs. */
export const ExecutorModelSettings = ModelSettings.extend({
  contextTokens: z.int().min(2000).default(128_000).describe('A transcript is compacted as it nears this size.'),
  silenceSeconds: z.number().positive().max(3600).default(300).describe('A model that is silent this long is down.'),
  prices: z
    .record(z.string().trim().min(1), Price)
    .default({})
    .describe('Dollars for a million tokens, by model. Used where the provider names no cost.'),
});
export type ExecutorModelSettings = z.infer<typeof ExecutorModelSettings>;
