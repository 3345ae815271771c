import { z } from 'zod';

export const Strength = z.enum(['explicit', 'inferred']);
export type Strength = z.infer<typeof Strength>;

/** Who asked, where, how strongly and for what. It never changes. */
export const Mandate = z.object({
  requester: z.string(),
  thread: z.string(),
  url: z.string(),
  /** The ids of the Triggers that asked, oldest first. */
  request: z.array(z.string()),
  strength: Strength,
  scope: z.string(),
  rules: z.array(z.string()),
  policyVersion: z.number(),
});
export type Mandate = z.infer<typeof Mandate>;
