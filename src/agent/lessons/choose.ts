import { formatBullet, type Lesson } from '../../domain/lessons/lesson.js';
import { lessonBudgetBytes, selectLessons } from '../../domain/lessons/relevance.js';
import type { TicketRecord } from '../../domain/ticket/record.js';
import type { Services } from '../services.js';

/** The lessons in a Ticket's briefing, as they were when it was written. */
export async function loadTicketLessons({ store }: Pick<Services, 'store'>, ticket: number): Promise<Lesson[]> {
  return (await store.ticketLessons.get(String(ticket))) ?? [];
}

/** Chooses a new Ticket's lessons, once, and gives them as a list for its briefing. */
export async function chooseTicketLessons(
  services: Pick<Services, 'store'>,
  ticket: TicketRecord,
  request: string,
): Promise<string> {
  const { store } = services;
  const { id, title, repository, mandate } = ticket;
  const { memory, contextTokens } = await store.settings.get('executor');
  const enabled = memory === 'off' ? [] : (await store.lessons.list(repository)).filter((lesson) => lesson.enabled);
  const subject = [title, mandate.scope, request].join('\n');
  await store.ticketLessons.add(String(id), selectLessons(enabled, subject, lessonBudgetBytes(contextTokens)));
  return (await loadTicketLessons(services, id)).map(formatBullet).join('');
}
