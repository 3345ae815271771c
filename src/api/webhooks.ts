import { Hono } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { Services } from '../agent/services.js';
import type { Webhook } from '../ports/plugin.js';
import { atMost } from './guard.js';

const LARGEST_DELIVERY_MB = 25;

/** By their paths, the webhooks that have their secret. */
export function webhookRoutes({
  plugins,
  connections,
  env,
}: Pick<Services, 'plugins' | 'connections' | 'env'>): Map<string, Webhook> {
  return new Map(
    plugins.flatMap(({ name, webhookVariable }) => {
      const webhook = webhookVariable && env[webhookVariable] && connections[name]?.webhook;
      return webhook ? [[`/webhooks/${name}`, webhook]] : [];
    }),
  );
}

/** All that the public port serves. */
export function createWebhookApp(routes: Map<string, Webhook>): Hono {
  const app = new Hono();
  for (const [path, webhook] of routes) {
    app.post(path, atMost(LARGEST_DELIVERY_MB), async (c) => {
      const { status, message } = await webhook(c.req.raw.headers, await c.req.text());
      return c.json(status < 400 ? { message } : { error: message }, status as ContentfulStatusCode);
    });
  }
  return app.notFound((c) => c.json({ error: `This port serves POST ${[...routes.keys()].join(', ')} alone.` }, 404));
}
