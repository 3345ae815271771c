import { expect, test } from '@jest/globals';
import { chooseTicketLessons } from '../../src/agent/lessons/choose.js';
import { addTicket, startApi } from './backend.js';

const lesson = (text, fields) => ({
  repository: 'acme/widgets',
  text,
  author: 'octocat',
  url: 'http://127.0.0.1/1',
  pending: false,
  ...fields,
});

test('people edit, disable, approve and delete lessons', async () => {
  const { call, get, store } = await startApi();
  const tabs = await store.lessons.add(lesson('Use tabs.'));
  const squash = await store.lessons.add(lesson('Squash.', { pending: true }));
  await call('PUT', `lessons/${tabs.id}`, { ...tabs, text: ' Use\r\n# spaces. ', enabled: false, author: 'other' });
  await call('PUT', `lessons/${squash.id}`, { ...squash, text: 'Rebase.' });
  expect((await get('lessons')).lessons).toMatchObject([
    { text: 'Rebase.', enabled: false, pending: true },
    { text: 'Use # spaces.', enabled: false, pending: false, author: 'octocat' },
  ]);
  expect((await get('attention')).pendingLessons).toBe(1);
  await call('POST', `lessons/${squash.id}/approve`);
  expect((await call('DELETE', `lessons/${tabs.id}`)).json.lessons).toMatchObject([{ enabled: true, pending: false }]);
  expect((await call('DELETE', `lessons/${tabs.id}`)).status).toBe(404);
  expect((await call('PUT', `lessons/${tabs.id}`, { enabled: true })).status).toBe(404);
});

test('a change, an approval or a deletion of a revision that is gone gets 409, and changes nothing', async () => {
  const { call, get, store } = await startApi();
  const { id, revision } = await store.lessons.add(lesson('Use tabs.', { pending: true }));
  const { json: saved } = await call('PUT', `lessons/${id}`, { text: 'First.', revision });
  const stale = await Promise.all([
    call('PUT', `lessons/${id}`, { text: 'Second.', revision }),
    call('POST', `lessons/${id}/approve?revision=${revision}`),
    call('DELETE', `lessons/${id}?revision=${revision}`),
  ]);
  expect(stale.map(({ status }) => status)).toEqual([409, 409, 409]);
  expect(await get('lessons')).toEqual(saved);
  expect((await call('DELETE', `lessons/${id}?revision=${saved.lessons[0].revision}`)).json).toEqual({ lessons: [] });
});

test.each([[{ revision: 1 }], [{ text: ' ' }], [{ text: 'x'.repeat(601) }], [{ enabled: 'no' }], [{ enable: false }]])(
  'the change %j gets 400, and changes nothing',
  async (body) => {
    const { call, get, store } = await startApi();
    const tabs = await store.lessons.add(lesson('Use tabs.'));
    expect(await call('PUT', `lessons/${tabs.id}`, body)).toMatchObject({ status: 400, json: { issues: [{}] } });
    expect((await get('lessons')).lessons).toEqual([tabs]);
  },
);

test('the export holds the enabled lessons, by repository', async () => {
  const { get, store } = await startApi();
  await store.lessons.add(lesson('Use tabs.'));
  await store.lessons.add(lesson('Not yet.', { pending: true }));
  await store.lessons.add(lesson('Squash.'));
  await store.lessons.add(lesson('Use Go.', { repository: 'acme/api' }));
  expect(await get('lessons/export?repository=Acme/Widgets')).toEqual({
    markdown: '## Conventions\n\n- Use tabs.\n- Squash.\n',
  });
  expect((await get('lessons/export')).markdown).toMatch(
    /^## Conventions of acme\/api\n\n- Use Go.\n\n## .* acme\/widgets/,
  );
});

test('a Ticket keeps the record of a lesson that has since been deleted', async () => {
  const { call, get, store } = await startApi();
  const tabs = await store.lessons.add(lesson('Use tabs.'));
  const id = await addTicket(store);
  await chooseTicketLessons(store, await store.tickets.get(id), '');
  await call('DELETE', `lessons/${tabs.id}`);
  expect((await get(`tickets/${id}/lessons`)).lessons).toEqual([tabs]);
  expect((await call('GET', `tickets/${id + 1}/lessons`)).status).toBe(404);
});
