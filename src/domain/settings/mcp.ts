import { z } from 'zod';
import { PlainUrl, VariableName } from './model.js';

const McpServer = z
  .object({
    command: z.string().trim().default('').describe('A program that speaks MCP on stdio. It runs outside the sandbox.'),
    args: z.array(z.string()).default([]).describe('Its arguments.'),
    env: z.record(z.string(), z.string()).default({}).describe('Its plain variables. Never a secret.'),
    secretVariables: z
      .array(VariableName.min(1))
      .default([])
      .describe('Variables that it gets from the agent’s environment.'),
    url: PlainUrl.default('').describe('A streamable HTTP server, in place of a command.'),
    tokenVariable: VariableName.default('').describe('The environment variable with its bearer token.'),
    tools: z.array(z.string().trim().min(1)).max(100).describe('The tools that the Executor may call.'),
    timeoutSeconds: z.number().positive().max(600).default(60).describe('The time for one call.'),
  })
  .refine(({ command, url }) => !command !== !url, 'Give either a command or a url.');
export type McpServer = z.infer<typeof McpServer>;

/** The part of the `executor` block that brings in the operator's own tools. */
export const McpSettings = z.object({
  mcpServers: z
    .record(
      z.string().regex(/^[a-zA-Z0-9-]{1,24}$/, 'Name a server with up to 24 letters, digits and dashes.'),
      McpServer,
    )
    .default({})
    .describe('MCP servers by name.'),
});

const CREDENTIAL_NAME = /(^|_)(TOKEN|SECRET|PASSWORD|(API|ACCESS|PRIVATE|SECRET)_?KEY)$/i;

/**
 * Other clients' examples put a server's key in `env`, which here is stored, backed up and shown. A value that is
 * stored already passes, so that it blocks no other change.
 */
export function refuseNewCredentials(servers: Record<string, McpServer>, stored: Record<string, McpServer>): void {
  const issues = Object.entries(servers).flatMap(([server, { env }]) =>
    Object.entries(env)
      .filter(([name, value]) => CREDENTIAL_NAME.test(name) && value && value !== stored[server]?.env[name])
      .map(([name]) => ({
        code: 'custom' as const,
        path: ['mcpServers', server, 'env', name],
        message: `Settings hold no secret. Set ${name} in the agent’s environment, and name it in secretVariables.`,
      })),
  );
  if (issues.length > 0) throw new z.ZodRealError(issues);
}
