import { expect, test } from '@jest/globals';
import { defaultPayloadConverter, msToTs, toPayloads } from '@temporalio/common';
import { nextGrants } from '../../src/domain/ticket/slots.js';
import { importOldHistories } from '../../src/monitor/recovery/old-histories.js';
import { openDatabase } from '../../src/store/database.js';
import { message, THREAD } from '../support/triggers.js';
import { onBothEngines, setDate } from './engines.js';
import { openReleaseDatabase } from './release.js';

const AT = '2026-01-01T00:00:00.000Z';
const OLD_STATE = {
  outcome: null,
  host: null,
  queuings: 1,
  steps: 0,
  posts: 0,
  turn: null,
  forPerson: true,
  replyTo: null,
  inbox: [],
  seen: [],
  pulls: [],
  issueClosed: false,
  jobs: [],
  jobsUntil: null,
  activeAt: 0,
  ci: { heads: [], passed: null, capTold: false },
};

/** Stores Tickets as 0.1.0 did, each with the people's messages that it was `sent`. */
async function storeAsRelease(place, tickets) {
  const db = await openReleaseDatabase(place);
  const insert = (table, row) => db.insertInto(table).values(row).execute();
  const row = { repository: 'acme/widgets', thread: THREAD, created_at: AT };
  const addTrigger = (id) => insert('triggers', { ...row, id, body: JSON.stringify(message({ id })) });
  await addTrigger('request');
  for (const [index, { sent = [], ...saved }] of tickets.entries()) {
    const [ticket, name] = [index + 1, `old-${index}`];
    const state = JSON.stringify({ ...OLD_STATE, id: ticket, ...saved });
    const names = { key: name, name, title: name };
    await insert('tickets', { ...row, ...names, mandate: '{}', stage: saved.stage, state, updated_at: AT });
    for (const id of sent) {
      await addTrigger(id);
      const input = JSON.stringify({ id, kind: 'person', thread: THREAD });
      await insert('deliveries', { ticket, trigger_id: id, input });
    }
  }
  await db.destroy();
}

const payloads = (value) => ({ payloads: toPayloads(defaultPayloadConverter, value) });

/** A Temporal in which 0.1.0 was running workflows with these histories. */
function temporalWith(histories) {
  const getHandle = (id) => ({
    describe: async () => ({ status: { name: id in histories ? 'RUNNING' : 'COMPLETED' }, taskQueue: 'superagent' }),
    fetchHistory: async () => ({ events: histories[id] }),
  });
  return { workflow: { getHandle, list: () => Object.keys(histories).map((workflowId) => ({ workflowId })) } };
}

onBothEngines((engine) => {
  test('a message that a Ticket of 0.1.0 had not taken in is its next input, unless it was stopped', async () => {
    await storeAsRelease(engine.place, [
      { stage: 'awaiting-review', sent: ['read', 'unread'], seen: ['read'] },
      { stage: 'ended', outcome: 'completed', sent: ['resume'] },
      { stage: 'ended', outcome: 'stopped', sent: ['too late'] },
    ]);
    const { subscriptions, checkpoints } = await engine.open();
    const inputsOf = async (ticket) => (await subscriptions.deliveriesAfter(ticket, 0, 10)).inputs.map(({ id }) => id);
    expect(await Promise.all([1, 2, 3].map(inputsOf))).toEqual([['unread'], ['resume'], []]);
    expect(await checkpoints.active()).toEqual([1, 2]);
  });

  test('a post’s text, open Evals, the order of the queue and a hand-back are taken from 0.1.0’s histories', async () => {
    await storeAsRelease(engine.place, [
      { stage: 'queued' },
      { stage: 'queued' },
      { stage: 'awaiting-review', posts: 1 },
      { stage: 'ended', outcome: 'completed', sent: ['unread'], seen: ['unread'] },
    ]);
    const candidate = { key: 'open', thread: THREAD, triggers: ['request'], strength: 'explicit', purpose: 'start' };
    const post = { activityType: { name: 'post' }, input: payloads({ number: 1, say: 'Take over.', onPull: 7 }) };
    const client = temporalWith({
      router: [{ activityTaskCompletedEventAttributes: { result: payloads({ candidates: [candidate] }) } }],
      slots: ['2:1', '1:1'].map((key, index) => ({
        eventTime: msToTs(1000 * (index + 1)),
        workflowExecutionSignaledEventAttributes: { signalName: 'request', input: payloads({ key }) },
      })),
      'worker-3': [{ activityTaskScheduledEventAttributes: post }],
      'worker-4': [{}],
    });
    const store = await engine.open();
    await importOldHistories({ client, store });

    const capacity = { maxWorkers: 1, closed: false, takesNew: true, unfitHosts: [] };
    expect(nextGrants(await store.checkpoints.claimants(), capacity)).toMatchObject([{ ticket: 2 }]);
    expect((await store.tickets.get(3)).state.outbox).toMatchObject([{ key: 'post:3:1', say: 'Take over.', to: 7 }]);
    expect((await store.tickets.get(4)).state.cleanUp).toEqual({ unread: ['unread'] });
    expect(await store.evals.list()).toEqual([{ candidate, phase: 'admitted' }]);

    await store.evals.close('open');
    await importOldHistories({ client, store });
    expect(await store.evals.list()).toEqual([]);
  });

  test('a final post of 0.1.0 ends its own turn, and not one that began with no rest after it', async () => {
    const turn = { prepared: false, steps: 0, workedMs: 0, replied: false, silences: 0, repeats: [] };
    await storeAsRelease(
      engine.place,
      [1, 2, 3].map(() => ({ stage: 'working', posts: 1, turn })),
    );
    const schedule = (name, input = {}) => ({
      activityTaskScheduledEventAttributes: { activityType: { name }, input: payloads(input) },
    });
    const post = schedule('post', { number: 1, say: 'This failed.' });
    const client = temporalWith({ 'worker-1': [post], 'worker-2': [post], 'worker-3': [post, schedule('prepare')] });
    const store = await engine.open();
    // The first was saved for its post. The second has been saved since its post, and the third could not post.
    await store.effects.claim('post:1:1', 1, new Date());
    setDate('2025-12-31T23:59:59.000Z');
    await store.effects.claim('post:2:1', 2, new Date());
    await importOldHistories({ client, store });

    const endingOf = async (id) => (await store.tickets.get(id)).state.turn.ending;
    expect(await Promise.all([1, 2, 3].map(endingOf))).toEqual([{ status: 'failed', say: 'This failed.' }, null, null]);
  });

  test('a database is not migrated under a running 0.1.0, which cannot save a Ticket once it has been', async () => {
    await storeAsRelease(engine.place, [{ stage: 'queued' }]);
    await expect(openDatabase({ ...engine.place, inUse: true })).rejects.toThrow(/earlier release.*restart/);
    const db = await openDatabase(engine.place);
    const saving = db.updateTable('tickets').set({ state: '{}' }).execute();
    await expect(saving.finally(() => db.destroy())).rejects.toMatchObject({ message: expect.stringMatching(/state/) });
  });
});
