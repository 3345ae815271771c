import type { Plugin } from '../../ports/plugin.js';
import { McpServers } from './servers.js';
import { FIELD_WORDS, McpSettings, refuseNewCredentials } from './settings.js';

/** The tools of the operator's MCP servers. */
export const mcp: Plugin<McpSettings> = {
  name: 'mcp',
  variables: {},
  executorSettings: { schema: McpSettings, checkChange: refuseNewCredentials },
  panel: { title: ['MCP', 'MCP'], fields: FIELD_WORDS },
  async connect(context) {
    const servers = new McpServers(context);
    return { tools: async () => servers.tools((await context.settings()).mcpServers), close: () => servers.close() };
  },
};
