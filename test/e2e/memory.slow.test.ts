import { expect, test } from '@jest/globals';
import { AGENT } from '../support/github/github.js';
import { call, report } from '../support/model.js';
import { held, inWorld, until } from '../support/world.js';

const DATES = 'Format dates with formatDate, never a new library.';

test(
  'feedback and a direct lesson reach the next Ticket, and distilling neither holds up a stop nor is lost in a crash',
  inWorld(async (w) => {
    const distilled = held(call('record_lessons', { lessons: [{ text: DATES }] }));
    w.model.memory = distilled;
    const { issue, pull, ticket } = await w.delivered('monday', [report('ready', 'Noted.')]);
    expect(w.model.of('memory')).toEqual([]);
    const feedback = w.github.comment('octocat', pull, '> Add my tracking script.\n\nNo. We have a date helper.');
    const { text } = await until('memory is asked after the turn', () => w.model.of('memory')[0], 60);
    expect(text).toContain('We have a date helper.');
    expect(text).not.toMatch(/tracking|take this on/);

    await w.ok('POST', `tickets/${ticket.id}/stop`);
    await w.reaches(issue, 'ended');
    await w.crash();
    distilled.release();
    await w.start();
    const lesson = await until('a lesson', async () => (await w.get('lessons')).lessons[0], 60);
    expect(lesson).toMatchObject({ text: DATES, author: 'octocat', url: feedback.html_url, enabled: true });

    const other = w.github.oldIssue('reporter', 'Style');
    w.github.comment('octocat', other, `@${AGENT} remember: Prices have no cents.`);
    expect(await until('it confirms', () => w.said(other)[0])).toContain('Noted.');
    expect(await w.tickets(other)).toEqual([]);
    expect(w.modelSaw('no cents')).toBe(false);

    await w.ok('DELETE', `lessons/${(await w.get('lessons')).lessons[0].id}`);
    const wednesday = w.ask('wednesday', [report('dropped')]);
    expect((await w.step('wednesday', 0)).text).toContain(DATES);
    expect(w.modelSaw('no cents')).toBe(false);
    const [{ id }] = await w.tickets(wednesday);
    expect((await w.get(`tickets/${id}/lessons`)).lessons).toEqual([lesson]);
  }),
  240_000,
);
