import { expect, test } from '@jest/globals';
import { sql } from 'kysely';
import { openDatabase } from '../../src/store/database.js';
import { createCoreTables } from '../../src/store/migrations/001-core.js';
import { createLessonTables } from '../../src/store/migrations/002-lessons.js';
import { addRetention } from '../../src/store/migrations/003-retention.js';
import { message, THREAD } from '../support/triggers.js';
import { ids, onBothEngines } from './engines.js';

const SAVED_AT = '2026-01-02T00:00:00.000Z';

/** A state as 0.1.0 saved it. */
const OLD_STATE = {
  stage: 'awaiting-answer',
  outcome: null,
  host: 'superagent',
  queuings: 1,
  steps: 4,
  posts: 1,
  turn: null,
  forPerson: true,
  replyTo: null,
  inbox: [],
  seen: [],
  pulls: [],
  issueClosed: false,
  ci: { heads: [], passed: null, capTold: false },
  jobs: [],
  jobsUntil: null,
  activeAt: 5,
};
const TURN = { prepared: true, steps: 2, workedMs: 900, repeats: [['abc', 1]] };

const fromPerson = (id) => ({ id, kind: 'person', thread: THREAD });

async function addOldTicket(db, id, { delivered = [], unsaved, ...change }) {
  const state = { ...OLD_STATE, id, ...change };
  const names = { key: `k${id}`, name: `old-${id}`, title: 'Old', repository: 'acme/widgets', thread: THREAD };
  const saved = unsaved
    ? { stage: 'queued' }
    : { stage: state.stage, outcome: state.outcome, state: JSON.stringify(state) };
  const times = { created_at: '2026-01-01T00:00:00.000Z', updated_at: SAVED_AT };
  await db
    .insertInto('tickets')
    .values({ ...names, ...saved, ...times, mandate: '{}' })
    .execute();
  for (const trigger of delivered) {
    await addOldTrigger(db, trigger, 'Delivered.');
    const delivery = { ticket: id, trigger_id: trigger, input: JSON.stringify(fromPerson(trigger)) };
    await db.insertInto('deliveries').values(delivery).execute();
  }
}

function addOldTrigger(db, id, routing) {
  const row = { id, repository: 'acme/widgets', thread: THREAD, body: JSON.stringify(message({ id })), routing };
  return db
    .insertInto('triggers')
    .values({ ...row, created_at: SAVED_AT })
    .execute();
}

onBothEngines((engine) => {
  /** Opens a database of 0.1.0 with these Tickets, numbered from 1, and these Triggers that it had yet to route. */
  async function upgraded(tickets, unrouted = []) {
    const db = await openDatabase(engine.place);
    for (const { name } of await db.introspection.getTables()) await db.schema.dropTable(name).execute();
    await sql`delete from kysely_migration where name >= '004'`.execute(db);
    for (const up of [createCoreTables, createLessonTables, addRetention]) await up(db, 'url' in engine.place);
    for (const [index, ticket] of tickets.entries()) await addOldTicket(db, index + 1, ticket);
    for (const id of unrouted) await addOldTrigger(db, id, null);
    await db.destroy();
    return engine.open();
  }

  test('each state of 0.1.0 becomes a checkpoint, with its slot or its place in the queue', async () => {
    const { tickets, checkpoints } = await upgraded([
      {
        stage: 'working',
        turn: { ...TURN, replied: false, silences: 1 },
        jobs: ['4-0'],
        inbox: [{ ...fromPerson('m0'), spent: true }],
      },
      { stage: 'queued', queuings: 2, inbox: [fromPerson('m1')] },
      { unsaved: true },
      {},
      { stage: 'ended', outcome: 'merged' },
    ]);
    const { seen: _, ci: _ci, ...kept } = OLD_STATE;
    const added = {
      applied: 0,
      forPerson: false,
      outbox: [],
      pendingUpdates: [],
      cleanUp: null,
      ci: { heads: [], passed: null, capAnnounced: false },
    };
    expect((await tickets.get(1)).state).toMatchObject({
      stage: 'working',
      turn: { ...TURN, answersWithoutCall: 1 },
      forPerson: true,
      jobs: ['4-0'],
      inbox: [{ id: 'm0', startedTurn: true }],
    });
    expect((await tickets.get(3)).state).toMatchObject({ stage: 'queued', inbox: [{ kind: 'request' }] });
    expect((await tickets.get(4)).state).toMatchObject({ ...kept, ...added });
    expect(await checkpoints.active()).toEqual([1, 2, 3, 4]);
    expect((await checkpoints.claimants()).sort((a, b) => a.ticket - b.ticket)).toMatchObject([
      { ticket: 1, held: true },
      { ticket: 2, held: false, granted: false, queuing: 2, followUp: true, since: Date.parse(SAVED_AT) },
      { ticket: 3, held: false, granted: false, followUp: false },
    ]);
  });

  test('a Ticket that reported `waiting` still owes its answer, and wakes when its checks end', async () => {
    const { tickets } = await upgraded([{ stage: 'waiting' }]);
    expect((await tickets.get(1)).state).toMatchObject({ forPerson: true, awaitsChecks: true });
  });

  test('what 0.1.0 had delivered and not applied is read once, before anything new', async () => {
    const { subscriptions, checkpoints } = await upgraded([
      { delivered: ['a', 'b', 'c'], seen: ['a'] },
      { delivered: ['forgotten', 'kept0', 'd'], seen: Array.from({ length: 200 }, (_, index) => `kept${index}`) },
      { delivered: ['e'], stage: 'ended', outcome: 'completed' },
      { delivered: ['f'], stage: 'ended', outcome: 'stopped' },
    ]);
    await subscriptions.addDeliveries(1, ['a', 'b', 'new'].map(fromPerson));
    const unread = async (id) => ids((await subscriptions.deliveriesAfter(id, 0, 10)).inputs);
    expect(await Promise.all([1, 2, 3, 4].map(unread))).toEqual([['b', 'c', 'new'], ['d'], ['e'], []]);
    expect(await checkpoints.active()).toEqual([1, 2, 3]);
  });

  test('a Trigger that 0.1.0 had yet to route is in its Source’s lane, and its histories are to be read', async () => {
    const { triggers, install } = await upgraded([], ['waiting']);
    expect(ids(await triggers.unrouted('github', [], 10))).toEqual(['waiting']);
    expect(await install.get('hasOldHistories')).toBe(true);
  });

  test('a process of 0.1.0 that is still running cannot save a Ticket', async () => {
    await upgraded([{}]);
    const db = await openDatabase(engine.place);
    const saving = sql`update tickets set state = ${JSON.stringify(OLD_STATE)} where id = 1`.execute(db);
    await expect(saving).rejects.toMatchObject({ message: expect.stringContaining('"state"') });
    await db.destroy();
  });
});
