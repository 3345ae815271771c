import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../domain/errors.js';
import type { PluginContext } from '../../ports/plugin.js';
import type { Tool } from '../../ports/tool.js';
import { Connection } from './connection.js';
import type { McpServer } from './settings.js';
import { toTool } from './tool.js';

/** The wait before a server that did not list all its allowed tools is asked again. */
const RELIST_MS = 60_000;

interface OpenServer {
  connection: Connection;
  tools: Promise<Tool[]>;
  listAgainAt: number;
}

/** The MCP servers in the settings. A complete list of tools is never read again, so the prompt cache stays valid. */
export class McpServers {
  readonly #servers = new Map<string, OpenServer>();

  constructor(private readonly context: Pick<PluginContext, 'env' | 'log' | 'secrets'>) {}

  async tools(servers: Record<string, McpServer>): Promise<Tool[]> {
    for (const [name, { connection }] of this.#servers) {
      if (isDeepStrictEqual(connection.server, servers[name])) continue;
      this.#servers.delete(name);
      void connection.close();
    }
    const opened = Object.entries(servers).map(([name, server]) => this.#servers.get(name) ?? this.#open(name, server));
    // No step waits for a server that has failed before.
    for (const open of opened.filter(({ listAgainAt }) => listAgainAt <= Date.now())) {
      void this.#list(open).then((tools) => (open.tools = Promise.resolve(tools)));
    }
    return (await Promise.all(opened.map(({ tools }) => tools))).flat();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#servers.values()].map(({ connection }) => connection.close()));
  }

  #open(name: string, server: McpServer): OpenServer {
    const { env, secrets } = this.context;
    for (const variable of [server.tokenVariable, ...server.secretVariables]) secrets.add(env[variable]?.trim());
    const connection = new Connection(name, server, env);
    const open: OpenServer = { connection, tools: Promise.resolve([]), listAgainAt: Infinity };
    open.tools = this.#list(open);
    this.#servers.set(name, open);
    return open;
  }

  async #list(open: OpenServer): Promise<Tool[]> {
    const { connection } = open;
    const { log, secrets } = this.context;
    const allowed = [...new Set(connection.server.tools)];
    open.listAgainAt = Infinity;
    try {
      const listed = new Map((await connection.list()).map((tool) => [tool.name, tool]));
      const missing = allowed.filter((name) => !listed.has(name));
      if (missing.length) {
        log.warn({ server: connection.name, missing, has: [...listed.keys()] }, 'An MCP server lacks allowed tools');
        open.listAgainAt = Date.now() + RELIST_MS;
      }
      return allowed.flatMap((name) => listed.get(name) ?? []).map((tool) => toTool(connection, secrets, tool));
    } catch (error) {
      log.warn({ server: connection.name, error: messageOf(error) }, 'An MCP server is down');
      open.listAgainAt = Date.now() + RELIST_MS;
      const description = 'Its server was down when last asked, so its arguments are not known.';
      return allowed.map((name) => toTool(connection, secrets, { name, description, inputSchema: { type: 'object' } }));
    }
  }
}
