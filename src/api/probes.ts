import { Hono } from 'hono';
import type { Services } from '../agent/services.js';
import { within } from './deadline.js';
import { answerError, ownerOrToken, ownSite, type Listener } from './guard.js';
import { temporalHealth } from './health.js';
import type { Backend } from './route.js';

export interface ProbeOptions extends Listener {
  services: Pick<Services, 'store'>;
  temporal: Pick<Backend['temporal'], 'health'>;
  metrics?: () => Promise<string>;
}

/** The probes and the metrics. A kubelet comes by any address and brings no token, so no probe's reply names a cause. */
export function createProbeApp({ services, temporal, metrics, ...listener }: ProbeOptions): Hono {
  const app = new Hono().onError(answerError);
  app.get('/healthz', (c) => c.text('ok'));
  // Setup is no part of this: it is done in the panel, which must be reachable first.
  app.get('/readyz', async (c) => {
    const [database, { state }] = await Promise.all([
      within(2, 'The database', services.store.status.isPaused()).catch(() => undefined),
      temporalHealth(temporal),
    ]);
    if (database === undefined) return c.text('The database is not ready.', 503);
    return state === 'running' ? c.text('ok') : c.text('Temporal is not ready.', 503);
  });
  if (metrics) {
    const type = { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' };
    app.use('/metrics', ownSite(listener), ownerOrToken(listener, 'Bearer'));
    app.get('/metrics', async (c) => c.body(await metrics(), 200, type));
  }
  return app;
}
