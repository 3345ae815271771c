import { z } from 'zod';
import { lessonsGiven } from '../../agent/lessons/given.js';
import { LessonText, toMarkdown, type Lesson } from '../../domain/lessons/lesson.js';
import { ById, notFound, route, type Backend } from '../route.js';
import { LessonList } from '../shapes.js';
import { storedName } from '../stored-name.js';

const OfRepository = z.object({ repository: z.string().trim().optional().describe('As owner/name. Unset: all.') });

async function change({ parts: { store } }: Backend, id: number, changes: Partial<Lesson>): Promise<LessonList> {
  if (!(await store.transaction((inside) => inside.lessons.change(id, changes)))) notFound(`lesson ${id}`);
  return { lessons: await store.lessons.list() };
}

export const lessonRoutes = [
  route({
    method: 'GET',
    path: 'lessons',
    summary: 'The team’s lessons, newest first.',
    query: OfRepository,
    reply: LessonList,
    handle: async ({ parts }, { query }) => ({
      lessons: await parts.store.lessons.list(await storedName(parts, query.repository)),
    }),
  }),
  route({
    method: 'GET',
    path: 'lessons/export',
    summary: 'The enabled lessons as a section for AGENTS.md.',
    query: OfRepository,
    reply: z.object({ markdown: z.string() }),
    handle: async ({ parts }, { query }) => ({
      markdown: toMarkdown(await parts.store.lessons.list(await storedName(parts, query.repository))),
    }),
  }),
  route({
    method: 'PUT',
    path: 'lessons/:id',
    summary: 'Edits, disables or enables a lesson. Answers with all lessons.',
    params: ById,
    body: z
      .object({ text: LessonText.optional(), enabled: z.boolean().optional() })
      .refine((body) => Object.keys(body).length > 0, 'Give text, enabled or both.'),
    reply: LessonList,
    handle: (backend, { params, body }) => change(backend, params.id, body),
  }),
  route({
    method: 'POST',
    path: 'lessons/:id/approve',
    summary: 'Enables a pending lesson, and removes the one that it replaces. Answers with all lessons.',
    params: ById,
    reply: LessonList,
    handle: (backend, { params }) => change(backend, params.id, { enabled: true }),
  }),
  route({
    method: 'DELETE',
    path: 'lessons/:id',
    summary: 'Deletes a lesson. Answers with those that are left.',
    params: ById,
    reply: LessonList,
    async handle({ parts: { store } }, { params: { id } }) {
      if (!(await store.lessons.delete(id))) notFound(`lesson ${id}`);
      return { lessons: await store.lessons.list() };
    },
  }),
  route({
    method: 'GET',
    path: 'tickets/:id/lessons',
    summary: 'The lessons that a Ticket was given, as they were then.',
    params: ById,
    reply: LessonList,
    async handle({ parts }, { params: { id } }) {
      if (!(await parts.store.tickets.find(id))) notFound(`Ticket ${id}`);
      return { lessons: await lessonsGiven(parts, id) };
    },
  }),
];
