import { formatBullet } from '../../domain/lessons/lesson.js';
import { lessonBudgetBytes, selectLessons } from '../../domain/lessons/relevance.js';
import type { TicketRecord } from '../../domain/ticket/record.js';
import type { Store } from '../../store/store.js';

/** Chooses a new Ticket's lessons, once, and gives them as a list for its briefing. */
export async function chooseTicketLessons(store: Store, ticket: TicketRecord, request: string): Promise<string> {
  const { id, title, repository, mandate } = ticket;
  const { memory, contextTokens } = await store.settings.get('executor');
  const enabled = memory === 'off' ? [] : (await store.lessons.list(repository)).filter((lesson) => lesson.enabled);
  const subject = [title, mandate.scope, request].join('\n');
  await store.ticketLessons.add(String(id), selectLessons(enabled, subject, lessonBudgetBytes(contextTokens)));
  return ((await store.ticketLessons.get(String(id))) ?? []).map(formatBullet).join('');
}
