import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, RetryableError } from '../../domain/errors.js';
import type { Health } from '../../domain/operations/health.js';
import { failureCode } from '../../ports/sign-in.js';
import { catchUp } from './catch-up.js';
import { connect } from './connection.js';
import { CURSOR_KEY, openCursor } from './cursor.js';
import { MessageEvent } from './message.js';
import { createReceiver } from './receive.js';
import type { Services } from './services.js';

/** How often the settings and the connection are looked at. */
const TICK_MS = 500;
/** How often the cursor and the status are saved when nothing changes. */
const ROUND_MS = 30_000;
/** A dead connection looks alive until a ping goes unanswered, so the cursor stays this far back. */
const OVERLAP_MS = 10 * 60_000;

const DOWN: Health = {
  state: 'error',
  code: 'unreachable',
  detail: 'The long connection to Feishu is down. It is being opened again, and what was missed will be read.',
};

function report({ intake }: Pick<Services, 'intake'>, health: Health): Promise<void> {
  const lastPollAt = health.state === 'running' ? new Date().toISOString() : undefined;
  return intake.report({ source: 'feishu', feed: 'connection', ...health, lastPollAt });
}

function toErrorHealth(error: unknown): Health {
  return { state: 'error', code: failureCode(error), detail: messageOf(error) };
}

/** Holds the connection for as long as the Source is enabled, and catches up whenever it may have missed something. */
async function stayConnected(services: Services, signal: AbortSignal): Promise<void> {
  await services.people.signIn(signal);
  const cursor = await openCursor(services);
  const receive = createReceiver(services, cursor.start);
  const link = { up: false, gaps: 0, nextRound: Date.now() + ROUND_MS, failure: undefined as Error | undefined };
  let gapsRead = 0;

  async function round(): Promise<Health> {
    if (!link.up) return DOWN;
    const [gaps, now] = [link.gaps, services.api.clock()];
    const { behind, failure } = await catchUp(services, cursor, receive, { afterGap: gaps !== gapsRead, signal });
    gapsRead = gaps;
    Object.assign(cursor, { behind, readTo: Math.max(cursor.readTo, now - OVERLAP_MS) });
    await services.intake.saveCursor(CURSOR_KEY, cursor);
    return failure ? toErrorHealth(failure) : { state: 'running' };
  }

  const close = await connect(services.api.app, {
    async message(event) {
      const { data, error } = MessageEvent.safeParse(event);
      if (!data) return services.log.warn({ reason: error.message }, 'Skipped a Feishu event of an unknown shape');
      await receive(data.message, data.direct).catch((cause: unknown) => {
        link.gaps++;
        throw cause;
      });
    },
    change: (up) => Object.assign(link, { up, gaps: link.gaps + 1, nextRound: 0 }),
    fail: (error) => (link.failure = error),
  });
  try {
    while ((await services.settings()).enabled) {
      if (link.failure) throw new RetryableError(`Feishu refused the long connection: ${link.failure.message}`);
      if (Date.now() >= link.nextRound) {
        link.nextRound = Date.now() + ROUND_MS;
        const health = await round().catch(toErrorHealth);
        signal.throwIfAborted();
        await report(services, health);
      }
      await sleep(TICK_MS, undefined, { signal });
    }
  } finally {
    close();
  }
}

export async function listen(services: Services, signal: AbortSignal): Promise<void> {
  try {
    for (;;) {
      if (!(await services.settings()).enabled) await report(services, { state: 'paused' });
      while (!(await services.settings()).enabled) await sleep(TICK_MS, undefined, { signal });
      await stayConnected(services, signal);
    }
  } catch (error) {
    if (signal.aborted) return;
    await report(services, toErrorHealth(error));
    throw error;
  }
}
