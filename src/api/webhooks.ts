import { Hono } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { Webhook } from '../plugins/github/webhook.js';
import { atMost } from './guard.js';

/** All that the public port serves. GitHub sends at most 25 MB. */
export function createWebhookApp(webhook: Webhook): Hono {
  return new Hono()
    .post('/webhooks/github', atMost(25), async (c) => {
      const { status, message } = await webhook(c.req.raw.headers, await c.req.text());
      return c.json(status < 400 ? { message } : { error: message }, status as ContentfulStatusCode);
    })
    .notFound((c) => c.json({ error: 'This port serves POST /webhooks/github alone.' }, 404));
}
