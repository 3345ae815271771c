import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, jest } from '@jest/globals';
import { Secrets } from '../../src/domain/text/secrets.js';
import type { DatabasePlace } from '../../src/store/database.js';
import { type Store } from '../../src/store/store.js';
import { Postgres } from '../support/postgres.js';
import { openStore } from '../support/store.js';
import { THREAD } from '../support/triggers.js';

export const SECRET = 'a-long-secret';

export interface Engine {
  name: string;
  /** An empty database for each test. */
  place: DatabasePlace;
  open(seeds?: object): Promise<Store>;
}

/** Runs the tests that `define` makes on SQLite, and again on PostgreSQL. */
export function onBothEngines(define: (engine: Engine) => void): void {
  describe.each(['SQLite', 'PostgreSQL'])('on %s', (name) => {
    const secrets = new Secrets();
    secrets.add(SECRET);
    let folder: string;
    let postgres: Postgres | undefined;
    const opened: Store[] = [];
    const engine = {
      name,
      async open(seeds) {
        const store = await openStore(engine.place, secrets, seeds);
        opened.push(store);
        return store;
      },
    } as Engine;

    beforeAll(async () => {
      folder = mkdtempSync(join(tmpdir(), 'superagent-store-'));
      if (name === 'PostgreSQL') postgres = await Postgres.create();
    }, 600_000);
    beforeEach(async () => {
      engine.place = postgres ? { url: await postgres.database() } : { file: join(folder, crypto.randomUUID()) };
    });
    afterEach(async () => {
      jest.useRealTimers();
      await Promise.all(opened.splice(0).map((store) => store.close()));
    });
    afterAll(async () => {
      await postgres?.close();
      rmSync(folder, { recursive: true, force: true });
    });
    define(engine);
  });
}

/** Sets the date, and leaves the timers real. */
export function setDate(time: string): void {
  const timers = ['setTimeout', 'clearTimeout', 'setImmediate', 'clearImmediate', 'setInterval', 'clearInterval'];
  jest.useFakeTimers({ now: new Date(time), doNotFake: [...timers, 'nextTick', 'queueMicrotask'] });
}

export function addTicket(store: Pick<Store, 'tickets'>, name: string, fields = {}): Promise<number> {
  const mandate = { requester: 'octocat', thread: THREAD, request: [`request-${name}`] };
  const ticket = { name, title: name, repository: 'acme/widgets', thread: THREAD, mandate, ...fields };
  return store.tickets.add(`eval-${name}`, ticket);
}

export async function changeTicket({ tickets, checkpoints }: Store, id: number, change: object): Promise<void> {
  await checkpoints.save({ ...(await tickets.get(id)).state, ...change });
}

export function decision(fields = {}) {
  return { repository: 'acme/widgets', thread: THREAD, decision: 'ignore', wouldAccept: false, ...fields };
}

export const ids = (rows: { id: unknown }[]) => rows.map(({ id }) => id);
