import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { Tool as ListedTool } from '@modelcontextprotocol/sdk/types.js';
import type { McpServer } from './settings.js';

const START_MS = 20_000;
const MAX_PAGES = 20;

/** The connection to one server. It is opened when first needed, and again after it broke. */
export class Connection {
  #client: Promise<Client> | undefined;
  readonly #closing = new AbortController();

  constructor(
    readonly name: string,
    readonly server: McpServer,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  client(): Promise<Client> {
    if (this.#client) return this.#client;
    const signal = AbortSignal.any([this.#closing.signal, AbortSignal.timeout(START_MS)]);
    // The SDK is large, and most installs never need it.
    const opening = import('./connect.js').then(({ connect }) => connect(this.server, this.env, signal));
    const forget = () => {
      if (this.#client === opening) this.#client = undefined;
    };
    opening.then((client) => (client.onclose = forget), forget);
    return (this.#client = opening);
  }

  async list(): Promise<ListedTool[]> {
    const client = await this.client();
    const tools: ListedTool[] = [];
    let cursor: string | undefined;
    try {
      for (let count = 0; count === 0 || (cursor && count < MAX_PAGES); count++) {
        const page = await client.listTools({ cursor }, { timeout: START_MS });
        tools.push(...page.tools);
        cursor = page.nextCursor;
      }
    } catch (error) {
      await client.close();
      throw error;
    }
    return tools;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await (await this.#client?.catch(() => undefined))?.close();
  }
}
