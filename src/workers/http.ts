import type { Server } from 'node:http';
import { serve } from '@hono/node-server';
import type { Hono } from 'hono';
import type { Lifetime } from '../process/lifetime.js';
import { waitForListening, type Listener } from '../process/ports.js';

/** Hono's Node server passes a lightweight imitation of Request, on which its body limit fails for a chunked body. */
function toNativeRequest({ url, method, headers, body, signal }: Request): Request {
  return new Request(url, { method, headers, body, signal, duplex: 'half' });
}

/** Serves `app` for this lifetime. */
export async function listen(app: Pick<Hono, 'fetch'>, listener: Listener, lifetime: Lifetime): Promise<void> {
  const { host: hostname, port } = listener;
  // Other libraries in this process must keep the real Request and Response.
  const server = serve({
    fetch: (request, connection) => app.fetch(toNativeRequest(request), connection),
    hostname,
    port,
    overrideGlobalObjects: false,
  }) as Server;
  await waitForListening(server, listener);
  lifetime.defer(() => server.close().closeAllConnections());
}
