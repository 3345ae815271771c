import { z } from 'zod';
import { PlainUrl, VariableName } from '../../domain/settings/model.js';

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
export type McpSettings = z.infer<typeof McpSettings>;

/** The panel's words for these fields. */
export const FIELD_WORDS = {
  mcpServers: ['MCP servers', 'MCP 服务器', '按名称列出的 MCP 服务器。'],
  command: ['Command', '命令', '通过 stdio 使用 MCP 的程序，在沙箱之外运行。'],
  args: ['Arguments', '参数', '该程序的参数。'],
  secretVariables: ['Secret variables', '密钥变量', '它从智能体的环境中获得的变量。'],
  'mcpServers.url': ['Address', '地址', '可流式 HTTP 服务器，用来代替命令。'],
  'mcpServers.timeoutSeconds': ['Time limit, in seconds', '超时（秒）', '一次调用的时限。'],
  tools: ['Tools', '工具', '执行器可以调用的工具。'],
};

const CREDENTIAL_NAME = /(^|_)(TOKEN|SECRET|PASSWORD|(API|ACCESS|PRIVATE|SECRET)_?KEY)$/i;

/**
 * Other clients' examples put a server's key in `env`, which here is stored, backed up and shown. A value that is
 * stored already passes, so that it blocks no other change.
 */
export function refuseNewCredentials({ mcpServers }: McpSettings, { mcpServers: stored }: McpSettings): void {
  const issues = Object.entries(mcpServers).flatMap(([server, { env }]) =>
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
