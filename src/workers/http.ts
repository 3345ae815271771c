import { once } from 'node:events';
import type { Server } from 'node:http';
import { serve } from '@hono/node-server';
import type { Hono } from 'hono';
import type { Lifetime } from './lifetime.js';
import { listenRefusal, type Listener } from './ports.js';

/** Serves `app` for this lifetime. */
export async function listen(app: Pick<Hono, 'fetch'>, listener: Listener, lifetime: Lifetime): Promise<void> {
  const { host: hostname, port } = listener;
  // Other libraries in this process must keep the real Request and Response.
  const server = serve({ fetch: app.fetch, hostname, port, overrideGlobalObjects: false }) as Server;
  await once(server, 'listening').catch((error: unknown) => {
    throw listenRefusal(listener, error);
  });
  lifetime.defer(() => server.close().closeAllConnections());
}
