import { z } from 'zod';

/** The first thing that keeps the agent from working. `detail` names the cause and the fix. */
export const SetupProblem = z.object({
  place: z.string(),
  code: z.string(),
  values: z.record(z.string(), z.string()),
  detail: z.string(),
});
export type SetupProblem = z.infer<typeof SetupProblem>;

export const Health = z.object({
  state: z.enum(['running', 'paused', 'error']),
  code: z.string().optional(),
  detail: z.string().optional(),
});
export type Health = z.infer<typeof Health>;

/** How one part of a Source is doing: a repository, or a connection. */
export const Feed = Health.extend({
  feed: z.string(),
  lastPollAt: z.string().optional(),
  rateLimit: z.object({ remaining: z.number(), limit: z.number(), resetAt: z.string() }).optional(),
});
export type Feed = z.infer<typeof Feed>;
export type FeedStatus = Feed & { source: string };
