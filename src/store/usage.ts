import { sql } from 'kysely';
import type { Usage } from '../domain/transcript.js';
import { now, Queries } from './database.js';

function raised(table: string, { inputTokens, cachedTokens, outputTokens }: Usage) {
  const by = (column: string, tokens: number) => sql<number>`${sql.ref(`${table}.${column}`)} + ${tokens}`;
  return {
    input_tokens: by('input_tokens', inputTokens),
    cached_tokens: by('cached_tokens', cachedTokens),
    output_tokens: by('output_tokens', outputTokens),
  };
}

const today = () => now().slice(0, 10);

export class UsageQueries extends Queries {
  /** Counts a model call for the day and, if it was a Ticket's, for that Ticket. */
  async add(usage: Usage, ticket?: number): Promise<void> {
    await this.db
      .insertInto('daily_usage')
      .values({
        day: today(),
        input_tokens: usage.inputTokens,
        cached_tokens: usage.cachedTokens,
        output_tokens: usage.outputTokens,
      })
      .onConflict((c) => c.column('day').doUpdateSet(raised('daily_usage', usage)))
      .execute();
    if (ticket) await this.db.updateTable('tickets').set(raised('tickets', usage)).where('id', '=', ticket).execute();
  }

  async today(): Promise<Usage> {
    const row = await this.db.selectFrom('daily_usage').selectAll().where('day', '=', today()).executeTakeFirst();
    return {
      inputTokens: row?.input_tokens ?? 0,
      cachedTokens: row?.cached_tokens ?? 0,
      outputTokens: row?.output_tokens ?? 0,
    };
  }
}
