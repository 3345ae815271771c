import { z } from 'zod';
import { loadTicketLessons } from '../../agent/lessons/choose.js';
import { Lesson, LessonText, toMarkdown } from '../../domain/lessons/lesson.js';
import type { LessonOutcome, LessonQueries } from '../../store/lessons.js';
import { ById, conflict, notFound, route, type Backend } from '../route.js';
import { LessonList } from '../shapes.js';
import { storedName } from '../../agent/services.js';

const OfRepository = z.object({ repository: z.string().trim().optional().describe('As owner/name. Unset: all.') });

const SEEN = 'The lesson’s revision as you saw it. If it has changed since, the answer is 409.';
const AtRevision = z.object({ revision: z.coerce.number().int().optional().describe(SEEN) });

/** A lesson may be sent back whole, as it was read. Its other fields are ignored. */
const Change = Lesson.extend({ text: LessonText, revision: z.number().int().describe(SEEN) })
  .partial()
  .refine(({ text, enabled }) => text !== undefined || enabled !== undefined, 'Give text, enabled or both.');

async function write(
  { services: { store } }: Backend,
  id: number,
  act: (lessons: LessonQueries) => Promise<LessonOutcome>,
): Promise<LessonList> {
  const outcome = await store.transaction(({ lessons }) => act(lessons));
  if (outcome === 'missing') notFound(`lesson ${id}`);
  if (outcome === 'stale') conflict('The lesson has changed since you read it. Read it again, and then try again.');
  return { lessons: await store.lessons.list() };
}

export const lessonRoutes = [
  route({
    method: 'GET',
    path: 'lessons',
    summary: 'The team’s lessons, newest first.',
    query: OfRepository,
    reply: LessonList,
    handle: async ({ services }, { query }) => ({
      lessons: await services.store.lessons.list(query.repository && (await storedName(services, query.repository))),
    }),
  }),
  route({
    method: 'GET',
    path: 'lessons/export',
    summary: 'The enabled lessons as a section for AGENTS.md.',
    query: OfRepository,
    reply: z.object({ markdown: z.string() }),
    handle: async ({ services }, { query }) => ({
      markdown: toMarkdown(
        await services.store.lessons.list(query.repository && (await storedName(services, query.repository))),
      ),
    }),
  }),
  route({
    method: 'PUT',
    path: 'lessons/:id',
    summary: 'Edits, disables or enables a lesson. Answers with all lessons.',
    params: ById,
    body: Change,
    reply: LessonList,
    handle: (backend, { params: { id }, body }) => write(backend, id, (lessons) => lessons.change(id, body)),
  }),
  route({
    method: 'POST',
    path: 'lessons/:id/approve',
    summary: 'Enables a pending lesson, and removes the one that it replaces. Answers with all lessons.',
    params: ById,
    query: AtRevision,
    reply: LessonList,
    handle: (backend, { params: { id }, query }) =>
      write(backend, id, (lessons) => lessons.change(id, { ...query, enabled: true })),
  }),
  route({
    method: 'DELETE',
    path: 'lessons/:id',
    summary: 'Deletes a lesson. Answers with those that are left.',
    params: ById,
    query: AtRevision,
    reply: LessonList,
    handle: (backend, { params: { id }, query }) => write(backend, id, (lessons) => lessons.delete(id, query.revision)),
  }),
  route({
    method: 'GET',
    path: 'tickets/:id/lessons',
    summary: 'The lessons that a Ticket was given, as they were then.',
    params: ById,
    reply: z.object({ lessons: z.array(Lesson.partial({ revision: true })) }),
    async handle({ services }, { params: { id } }) {
      if (!(await services.store.tickets.find(id))) notFound(`Ticket ${id}`);
      return { lessons: await loadTicketLessons(services, id) };
    },
  }),
];
