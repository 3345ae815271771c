import { Hono } from 'hono';
import type { Services } from '../agent/services.js';
import { withDeadline } from './deadline.js';
import { replyWithError, requireOwnerOrToken, requireSameSite, type Listener } from './guard.js';
import { checkTemporal } from './health.js';
import type { Backend } from './route.js';

export interface ProbeOptions extends Listener {
  services: Pick<Services, 'store'>;
  temporal: Pick<Backend['temporal'], 'health'>;
  metrics?: () => Promise<string>;
}

/** The probes and the metrics. Anyone may call a probe, since a kubelet has no token, so their replies give no details. */
export function createProbeApp({ services, temporal, metrics, ...listener }: ProbeOptions): Hono {
  const app = new Hono().onError(replyWithError);
  app.get('/healthz', (c) => c.text('ok'));
  // Readiness does not wait for the setup, which is done in the panel that this makes reachable.
  app.get('/readyz', async (c) => {
    const [database, { state }] = await Promise.all([
      withDeadline(2, 'The database', services.store.status.isPaused()).catch(() => undefined),
      checkTemporal(temporal),
    ]);
    if (database === undefined) return c.text('The database is not ready.', 503);
    return state === 'running' ? c.text('ok') : c.text('Temporal is not ready.', 503);
  });
  if (metrics) {
    const type = { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' };
    app.use('/metrics', requireSameSite(listener), requireOwnerOrToken(listener, 'Bearer'));
    app.get('/metrics', async (c) => c.body(await metrics(), 200, type));
  }
  return app;
}
