import { randomUUID } from 'node:crypto';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createServer } from '@modelcontextprotocol/server-everything/dist/server/index.js';
import { afterTest, listen } from '../../workspace/site.js';

export const TOKEN = 'mcp-token-5f4e3d2c1b';

/** The published server, behind a bearer token. Its own HTTP entry point would listen beyond loopback. */
export async function overHttp({ onCall = () => false, sessions = new Map(), servers = [] } = {}) {
  const { url } = await listen(async (req, res) => {
    if (req.headers.authorization !== `Bearer ${TOKEN}`) return res.writeHead(401).end();
    const body = req.method === 'POST' ? JSON.parse(Buffer.concat(await req.toArray())) : undefined;
    if (body?.method === 'tools/call' && onCall(res)) return;
    const session = req.headers['mcp-session-id'];
    if (session) return sessions.get(session)?.handleRequest(req, res, body) ?? res.writeHead(404).end();
    const id = randomUUID();
    const { server, cleanup } = createServer();
    servers.push(server);
    sessions.set(id, new StreamableHTTPServerTransport({ sessionIdGenerator: () => id }));
    afterTest(() => server.close().then(() => cleanup(id)));
    await server.connect(sessions.get(id));
    return sessions.get(id).handleRequest(req, res, body);
  });
  return { url, tokenVariable: 'MCP_TOKEN' };
}
