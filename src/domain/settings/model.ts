import { z } from 'zod';

/** The part of the `executor` and `eval` blocks that says which model answers, and how. */
export const ModelSettings = z.object({
  model: z.string().trim().default('').describe('The name that the provider knows the model by.'),
});
export type ModelSettings = z.infer<typeof ModelSettings>;

/** What only the Executor's model needs. */
export const ExecutorModelSettings = ModelSettings.extend({
  contextTokens: z.int().min(2000).default(128_000).describe('A transcript is compacted as it nears this size.'),
});
