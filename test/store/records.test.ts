import { beforeEach, describe, expect, test } from '@jest/globals';
import { newPull } from '../../src/domain/ticket/state.js';
import type { Store } from '../../src/store/store.js';
import { message, THREAD } from '../support/triggers.js';
import { addTicket, changeTicket, decision, ids, onBothEngines, SECRET, setDate } from './engines.js';

const ALL = { limit: 100 };

onBothEngines((engine) => {
  let store: Store;
  beforeEach(async () => void (store = await engine.open()));

  test('Triggers are stored once and in order, however many come', async () => {
    const many = Array.from({ length: 1200 }, (_, index) => message({ id: `m${index}` }));
    await store.triggers.add([...many, many[0]]);
    await store.triggers.add([message({ id: 'm0', text: 'changed' })]);
    expect(await store.triggers.unrouted('github', [], 5000)).toEqual(many);
    expect(ids(await store.triggers.all(['m9', 'none', 'm3']))).toEqual(['m3', 'm9']);
    expect(ids(await store.triggers.on(THREAD, 2))).toEqual(['m1199', 'm1198']);
  });

  test('a Trigger waits until it is routed, unless its Thread is held', async () => {
    const { triggers } = store;
    await triggers.add([message({ id: 'a' }), message({ id: 'b' }), message({ id: 'c', thread: 'github:held' })]);
    await triggers.markRouted(['a'], 'delivered');
    await triggers.markRouted([], 'nothing');
    expect(ids(await triggers.unrouted('github', ['github:held'], 10))).toEqual(['b']);
    expect(await Promise.all(['a', 'b', 'z'].map((id) => triggers.routing(id)))).toEqual([
      'delivered',
      null,
      undefined,
    ]);
  });

  test('any text comes back as it went in, but for secrets', async () => {
    const text = `'); drop table triggers; -- \0 \ud800 😀 中 $1 ?`;
    await store.triggers.add([message({ text: text + SECRET })]);
    expect((await store.triggers.get('m1'))?.text).toBe(`${text}[secret]`);
  });

  test('a NUL in a title, a lesson or a search is no error', async () => {
    const id = await addTicket(store, 'nul', { title: 'a\0b' });
    expect((await store.tickets.get(id)).title).toBe('ab');
    expect(ids(await store.tickets.list(ALL, { search: 'a\0b' }))).toEqual([id]);
    const lesson = { repository: 'acme/widgets', text: 'x\0y', author: 'octocat', url: '' };
    expect((await store.lessons.add(lesson)).text).toBe('xy');
    expect(await store.triggers.get('m\0')).toBeUndefined();
  });

  test('an id that is too large for any row finds nothing', async () => {
    const id = 2 ** 40;
    expect(await store.tickets.find(id)).toBeUndefined();
    expect(await store.decisions.get(id)).toBeUndefined();
    expect(await store.policies.get(id)).toBeUndefined();
    expect(await store.transcripts.after({ ticket: id, transcript: 'main' }, id)).toEqual([]);
  });

  test('an Eval has one Decision, and Decisions are filtered, paged and counted', async () => {
    const { decisions } = store;
    await decisions.add('a', decision({ wouldAccept: true }));
    await decisions.add('b', decision({ decision: 'unavailable', thread: 'other' }));
    await decisions.add('a', decision({ decision: 'accept' }));
    expect(ids(await decisions.list(ALL))).toEqual([2, 1]);
    expect(ids(await decisions.list({ limit: 1, before: 2 }))).toEqual([1]);
    for (const filter of [{ thread: THREAD }, { decision: 'ignore' }, { wouldAccept: true }])
      expect(ids(await decisions.list(ALL, filter))).toEqual([1]);
    expect(await decisions.counts()).toContainEqual({ decision: 'ignore', count: 1 });
    expect(ids(await decisions.unavailable(5))).toEqual([2]);
    await decisions.markEvaluatedAgain(2);
    expect([await decisions.unavailable(5), (await decisions.get(2))?.evaluatedAgain]).toEqual([[], true]);
  });

  test('Tickets are found by stage, host, repository and plain text in any case', async () => {
    const { tickets } = store;
    const a = await addTicket(store, 'a', { title: '100% Done' });
    const b = await addTicket(store, 'b', { title: '100 x done', repository: 'acme/other' });
    await changeTicket(store, a, { stage: 'working', host: 'host-1' });
    expect(ids(await tickets.list(ALL))).toEqual([b, a]);
    for (const filter of [{ search: '0% dONE' }, { stages: ['working'] }, { repository: 'acme/widgets' }])
      expect(ids(await tickets.list(ALL, filter))).toEqual([a]);
    expect([await tickets.count('working', 'host-1'), await tickets.count('working', 'host-2')]).toEqual([1, 0]);
    expect([await tickets.hasName('a'), await tickets.hasName('c')]).toEqual([true, false]);
    await expect(addTicket(store, 'a')).rejects.toMatchObject({ message: expect.stringMatching(/unique/i) });
  });

  test('a Ticket keeps the time of its end until it is resumed', async () => {
    const id = await addTicket(store, 'a');
    for (const day of ['2026-01-01', '2026-01-02']) {
      setDate(day);
      await changeTicket(store, id, { stage: 'ended' });
    }
    expect((await store.tickets.get(id)).endedAt).toBe('2026-01-01T00:00:00.000Z');
    await changeTicket(store, id, { stage: 'queued' });
    expect((await store.tickets.get(id)).endedAt).toBeNull();
  });

  test('a Subscription only grows closer, and only live Tickets are followed', async () => {
    const { subscriptions } = store;
    const [a, b] = [await addTicket(store, 'a'), await addTicket(store, 'b')];
    for (const role of ['context', 'own', 'context', 'guest']) await subscriptions.add(a, THREAD, role);
    await subscriptions.add(b, 'ended', 'own');
    await changeTicket(store, b, { stage: 'ended' });
    expect(await subscriptions.on(THREAD)).toMatchObject([{ ticket: { id: a }, role: 'own' }]);
    expect(await subscriptions.followed('acme/widgets')).toEqual([{ thread: THREAD, activeAt: expect.any(String) }]);
    const countAmong = async (threads) => (await subscriptions.followed('acme/widgets', threads)).length;
    expect(await Promise.all([[THREAD, 'other'], ['other'], []].map(countAmong))).toEqual([1, 0, 0]);
  });

  test('a Ticket reads only what was delivered to it, and memory reads a person’s message once', async () => {
    const { subscriptions, lessons } = store;
    await store.triggers.add([message({ id: 'x' }), message({ id: 'y' })]);
    await addTicket(store, 'a');
    await subscriptions.addDeliveries(1, []);
    await subscriptions.addDeliveries(1, [
      { id: 'x', kind: 'person' },
      { id: 'y', kind: 'context' },
    ]);
    expect(ids(await subscriptions.deliveries(1, ['y', 'z', 'x']))).toEqual(['y', 'x']);
    expect(await subscriptions.deliveries(2, ['x'])).toEqual([]);
    expect(ids(await lessons.undistilled(1))).toEqual(['x']);
    expect([await lessons.markDistilled(1, ['x']), await lessons.markDistilled(1, ['x'])]).toEqual([true, false]);
    expect(await lessons.undistilled(1)).toEqual([]);
  });

  test('a lesson replaces an older one only once it is approved', async () => {
    const { lessons } = store;
    const lesson = { repository: 'Acme/Widgets', author: 'octocat', url: '' };
    const old = await lessons.add({ ...lesson, text: 'Use tabs.' });
    expect(await lessons.add({ ...lesson, text: 'use TABS.' })).toEqual(old);
    const { id } = await lessons.add({ ...lesson, text: 'Use spaces.', replaces: old.id, pending: true });
    expect(ids(await lessons.list('acme/widgets'))).toEqual([id, old.id]);
    await lessons.change(id, { enabled: true });
    expect(ids(await lessons.list())).toEqual([id]);
    expect([await lessons.delete(id), await lessons.delete(id)]).toEqual(['done', 'missing']);
  });

  describe('a lesson that a person gave or rewrote', () => {
    const add = (text, fields = {}) =>
      store.lessons.add({ repository: 'acme/own', author: 'octocat', url: '', text, pending: false, ...fields });
    const find = async ({ id }) => (await store.lessons.list()).find((lesson) => lesson.id === id);

    test('goes only with an approval that was given for its present text', async () => {
      const [rewritten, toggled] = [await add('One.'), await add('Two.')];
      await store.lessons.change(rewritten.id, { text: 'Mine.' });
      await store.lessons.change(toggled.id, { text: 'Two.', enabled: true });
      expect(await add('Not two.', { replaces: toggled.id })).toMatchObject({ enabled: true });
      const newer = await add('Not one.', { replaces: rewritten.id });
      expect([newer.pending, await find(toggled)]).toEqual([true, undefined]);

      await store.lessons.change(rewritten.id, { text: 'Mine, again.' });
      expect(await store.lessons.change(newer.id, { enabled: true, revision: newer.revision })).toBe('stale');
      const { replaces, revision } = await find(newer);
      expect([replaces, (await find(rewritten)).enabled]).toEqual(['Mine, again.', true]);
      await store.lessons.change(newer.id, { enabled: true, revision });
      expect([await find(rewritten), (await find(newer)).replaces]).toEqual([undefined, 'Mine, again.']);
    });

    test('stays when someone says its successor aloud, which then is theirs too', async () => {
      const given = await add('Given.', { byPerson: true });
      const newer = await add('Newer.', { replaces: given.id });
      expect(await add('newer.', { byPerson: true })).toMatchObject({ id: newer.id, enabled: true, replaces: null });
      expect(await find(given)).toMatchObject({ enabled: true });
      expect(await add('Newest.', { replaces: newer.id })).toMatchObject({ pending: true });
    });

    test('takes only one of two changes that were made to the same revision', async () => {
      const { id, revision } = await add('Contested.');
      const change = (text) => store.transaction(({ lessons }) => lessons.change(id, { text, revision }));
      expect(new Set(await Promise.all([change('A.'), change('B.')]))).toEqual(new Set(['done', 'stale']));
    });
  });

  test('a transcript takes each key once, and is read from either end', async () => {
    const { transcripts } = store;
    const ref = { ticket: 1, transcript: 'main' };
    const append = (key: string, to = ref) => transcripts.append(to, key, { role: 'user', text: key });
    expect((await Promise.all([append('a'), append('a')])).filter(Boolean)).toHaveLength(1);
    await Promise.all([append('b'), append('c', { ...ref, transcript: 'sub' })]);
    const first = await transcripts.get(ref, 'a');
    expect(await transcripts.after(ref, first!.id)).toMatchObject([{ key: 'b' }]);
    expect(await transcripts.list(ref, ALL)).toMatchObject([{ key: 'b' }, { key: 'a' }]);
  });

  test('one attempt claims an effect, one takes it over, and the first result stands', async () => {
    const { effects } = store;
    const winners = async (attempt) => (await Promise.all([1, 2, 3, 4].map(attempt))).filter(Boolean).length;
    expect(await winners(() => effects.claim('k', 1, new Date(0)))).toBe(1);
    expect(await winners(() => effects.moveDeadline('k', new Date(0), new Date(1)))).toBe(1);
    for (const result of [0, 'second']) await effects.finish('k', 1, result);
    expect((await effects.get('k'))?.result).toBe(0);
    expect(await effects.moveDeadline('k', new Date(1), new Date(2))).toBe(false);
  });

  test('the agent knows its own posts, and who spoke in a review thread', async () => {
    const post = { thread: THREAD, messageId: '7', ticket: 3, reviewThread: 'r' };
    await Promise.all([store.posts.add(post), store.posts.add(post)]);
    expect([await store.posts.has(THREAD, '7'), await store.posts.has('other', '7')]).toEqual([true, false]);
    expect(await store.posts.ticketsIn(THREAD, 'r')).toEqual([3]);
  });

  test('tokens add up past 2³¹, and the figures count each event on its day', async () => {
    setDate('2026-03-01T23:59:00Z');
    const id = await addTicket(store, 'a');
    const usage = { inputTokens: 2 ** 31, cachedTokens: 2, outputTokens: 3 };
    await Promise.all([store.usage.add(usage, id), store.usage.add(usage, id), store.usage.add(usage)]);
    expect((await store.tickets.get(id)).usage.inputTokens).toBe(2 ** 32);
    expect(await store.usage.today()).toEqual({
      inputTokens: 3 * 2 ** 31,
      cachedTokens: 6,
      outputTokens: 9,
      cost: null,
    });
    setDate('2026-03-02T00:01:00Z');
    const pulls = [{ ...newPull({ number: 2, branch: 'agent/a', own: true }), state: 'merged' }];
    await changeTicket(store, id, { pulls, stage: 'ended', outcome: 'merged' });
    expect((await store.stats.recent(2)).days).toMatchObject([
      { day: '2026-03-01', opened: 1, pulls: 0, outputTokens: 9 },
      { day: '2026-03-02', opened: 0, pulls: 1, merged: 1, secondsToPull: 120, outputTokens: 0 },
    ]);
  });

  test('a transaction that fails leaves nothing', async () => {
    const failing = store.transaction(async (inside) => {
      await addTicket(inside, 'a');
      throw new Error('Changed its mind.');
    });
    await expect(failing).rejects.toThrow('Changed its mind.');
    expect(await store.tickets.list(ALL)).toEqual([]);
  });
});
