import { z } from 'zod';

/** The part of the `executor` block that shapes a Ticket's directory and sandbox. */
export const WorkspaceSettings = z.object({
  directory: z.string().trim().default('').describe('Where Ticket directories go. Unset: in the state directory.'),
  prepare: z.string().default('').describe('A command that makes the directory, in place of a checkout.'),
  setup: z.string().default('').describe('A command that runs in the sandbox before work begins.'),
  blockedCommands: z.array(z.string().trim().min(1)).default([]).describe('Commands that the Executor may not run.'),
  protectedPaths: z
    .array(z.string().trim().min(1))
    .default(['.github/workflows/'])
    .describe('Paths whose changes are never pushed.'),
  network: z.enum(['public', 'allowlist', 'off']).default('public').describe('What the sandbox can reach.'),
  allowedHosts: z.array(z.string().trim().min(1)).default([]).describe('Reachable even if private: host or host:port.'),
  readOnlyPaths: z.array(z.string().trim().min(1)).default([]).describe('Host paths that the sandbox can read.'),
  env: z.record(z.string(), z.string()).default({}).describe('Plain variables for commands. Never a secret.'),
});
export type WorkspaceSettings = z.infer<typeof WorkspaceSettings>;
