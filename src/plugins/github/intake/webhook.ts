import { Webhooks } from '@octokit/webhooks';
import { z } from 'zod';
import { messageOf } from '../../../domain/errors.js';
import type { Webhook } from '../../../ports/plugin.js';
import type { GitHubClient } from '../client/github-client.js';
import { ensureStartTime } from './start-time.js';
import { WEBHOOK_HANDLERS, type Handler } from './webhook-handlers.js';

const Envelope = z.object({
  action: z.string().default(''),
  repository: z.object({ id: z.number().optional(), full_name: z.string() }).nullish(),
});
const own = <T>(table: Record<string, T> | undefined, key: string) =>
  table && Object.hasOwn(table, key) ? table[key] : undefined;

function readDelivery(headers: Headers, rawBody: string): { name?: string; id?: number; handler?: Handler } {
  // GitHub's form for a new webhook starts out with this content type.
  const isForm = headers.get('content-type')?.includes('x-www-form-urlencoded');
  const payload: unknown = JSON.parse(isForm ? (new URLSearchParams(rawBody).get('payload') ?? '') : rawBody);
  const { action, repository } = Envelope.parse(payload);
  const handler = own(own(WEBHOOK_HANDLERS, headers.get('x-github-event') ?? ''), action)?.(payload);
  return { name: repository?.full_name.toLowerCase(), id: repository?.id, handler };
}

/** Verifies a delivery, stores its Triggers, and only then gives the answer. */
export function createWebhook(github: GitHubClient): Webhook {
  const { env, settings, intake, secrets, log } = github.context;
  const secret = env.GITHUB_WEBHOOK_SECRET?.trim();
  secrets.add(secret);
  const webhooks = secret ? new Webhooks({ secret }) : undefined;

  return async (headers, rawBody) => {
    const signature = headers.get('x-hub-signature-256');
    if (!signature || !rawBody || !(await webhooks?.verify(rawBody, signature))) {
      const message = 'The signature is missing or wrong. The webhook’s secret must be GITHUB_WEBHOOK_SECRET.';
      return { status: 401, message };
    }
    let delivery: ReturnType<typeof readDelivery>;
    try {
      delivery = readDelivery(headers, rawBody);
    } catch {
      return { status: 400, message: 'The body is not a payload of this event.' };
    }
    const { name = '', id, handler } = delivery;
    const current = await settings();
    if (!handler) return { status: 200, message: 'Ignored: the agent has no use for this event.' };
    try {
      const repository = current.enabled && (await github.findConfigured(name, id));
      if (!repository) return { status: 200, message: 'Ignored: the agent does not watch this repository.' };
      await handler(repository, await ensureStartTime(intake, repository.name, repository.api.client.now()));
      return { status: 200, message: 'Stored.' };
    } catch (error) {
      const reason = secrets.mask(messageOf(error));
      log.warn({ repository: name, error: reason }, 'A webhook delivery was left to the next poll');
      return { status: 503, message: 'Not stored. The next poll will read it.' };
    }
  };
}
