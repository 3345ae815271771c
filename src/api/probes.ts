import { Hono } from 'hono';
import type { Parts } from '../agent/parts.js';
import { within } from './deadline.js';
import { temporalHealth } from './health.js';
import type { Backend } from './route.js';

export interface ProbeOptions {
  parts: Pick<Parts, 'store'>;
  temporal: Pick<Backend['temporal'], 'health'>;
  metrics?: () => Promise<string>;
}

/** For a kubelet and Prometheus, which come by any address and bring no token. So no reply here names a cause. */
export function createProbeApp({ parts, temporal, metrics }: ProbeOptions): Hono {
  const app = new Hono();
  app.get('/healthz', (c) => c.text('ok'));
  // Setup is no part of this: it is done in the panel, which must be reachable first.
  app.get('/readyz', async (c) => {
    const [database, { state }] = await Promise.all([
      within(2, 'The database', parts.store.status.isPaused()).catch(() => undefined),
      temporalHealth(temporal),
    ]);
    if (database === undefined) return c.text('The database is not ready.', 503);
    return state === 'running' ? c.text('ok') : c.text('Temporal is not ready.', 503);
  });
  if (metrics) {
    const type = { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' };
    app.get('/metrics', async (c) => c.body(await metrics(), 200, type));
  }
  return app;
}
