import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../domain/errors.js';
import type { McpServer } from '../../domain/settings/mcp.js';
import type { Services } from '../services.js';
import type { Tool } from '../tools/tool.js';
import { Connection } from './connection.js';
import { mcpTool } from './tool.js';

/** How long a server that could not list all its allowed tools is left alone. */
const REST_MS = 60_000;

interface Offer {
  connection: Connection;
  tools: Promise<Tool[]>;
  listAgainAt: number;
}

/** The operator's MCP servers, following the settings. A whole list is kept, so that requests keep their bytes. */
export class McpServers {
  readonly #offers = new Map<string, Offer>();

  constructor(private readonly services: Pick<Services, 'env' | 'log' | 'secrets'>) {}

  async tools(servers: Record<string, McpServer>): Promise<Tool[]> {
    for (const [name, { connection }] of this.#offers) {
      if (isDeepStrictEqual(connection.server, servers[name])) continue;
      this.#offers.delete(name);
      void connection.close();
    }
    const offers = Object.entries(servers).map(([name, server]) => this.#offers.get(name) ?? this.#open(name, server));
    // No step waits for a server that has failed before.
    for (const offer of offers.filter(({ listAgainAt }) => listAgainAt <= Date.now())) {
      void this.#list(offer).then((tools) => (offer.tools = Promise.resolve(tools)));
    }
    return (await Promise.all(offers.map(({ tools }) => tools))).flat();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#offers.values()].map(({ connection }) => connection.close()));
  }

  #open(name: string, server: McpServer): Offer {
    const { env, secrets } = this.services;
    for (const variable of [server.tokenVariable, ...server.secretVariables]) secrets.add(env[variable]?.trim());
    const offer: Offer = {
      connection: new Connection(name, server, env),
      tools: Promise.resolve([]),
      listAgainAt: Infinity,
    };
    offer.tools = this.#list(offer);
    this.#offers.set(name, offer);
    return offer;
  }

  async #list(offer: Offer): Promise<Tool[]> {
    const { connection } = offer;
    const { log } = this.services;
    const allowed = [...new Set(connection.server.tools)];
    offer.listAgainAt = Infinity;
    try {
      const listed = new Map((await connection.list()).map((tool) => [tool.name, tool]));
      const missing = allowed.filter((name) => !listed.has(name));
      if (missing.length) {
        log.warn({ server: connection.name, missing, has: [...listed.keys()] }, 'An MCP server lacks allowed tools');
        offer.listAgainAt = Date.now() + REST_MS;
      }
      return allowed.flatMap((name) => listed.get(name) ?? []).map((tool) => mcpTool(connection, tool));
    } catch (error) {
      log.warn({ server: connection.name, error: messageOf(error) }, 'An MCP server is down');
      offer.listAgainAt = Date.now() + REST_MS;
      const description = 'Its server was down when last asked, so its arguments are not known.';
      return allowed.map((name) => mcpTool(connection, { name, description, inputSchema: { type: 'object' } }));
    }
  }
}
