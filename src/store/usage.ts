import { sql, type Selectable } from 'kysely';
import type { Usage } from '../domain/executor/transcript.js';
import type { Spent } from '../domain/usage/budget.js';
import { compileOnce } from './compile-once.js';
import { now, Queries } from './database.js';
import type { UsageColumns } from './tables.js';

type Row = Selectable<UsageColumns>;

export function toUsage(row: Row): Required<Usage> {
  return {
    inputTokens: row.input_tokens,
    cachedTokens: row.cached_tokens,
    outputTokens: row.output_tokens,
    cost: row.priced_tokens === row.input_tokens + row.output_tokens ? row.cost : null,
  };
}

function toSpent(row: Row): Spent {
  return { tokens: row.input_tokens - row.cached_tokens + row.output_tokens, dollars: row.cost };
}

function toRow({ inputTokens, cachedTokens, outputTokens, cost }: Usage): Row {
  return {
    input_tokens: inputTokens,
    cached_tokens: cachedTokens,
    output_tokens: outputTokens,
    cost: cost ?? 0,
    priced_tokens: typeof cost === 'number' ? inputTokens + outputTokens : 0,
  };
}

function raised(table: string, row: Row) {
  const sums = Object.entries(row).map(([column, more]) => [column, sql`${sql.ref(`${table}.${column}`)} + ${more}`]);
  return Object.fromEntries(sums);
}

const NOTHING = toRow({ inputTokens: 0, cachedTokens: 0, outputTokens: 0 });

const COLUMNS = Object.keys(NOTHING) as (keyof Row)[];

export function totalUsage(rows: Row[]): Required<Usage> {
  const sums = COLUMNS.map((column) => [column, rows.reduce((sum, row) => sum + row[column], 0)]);
  return toUsage(Object.fromEntries(sums));
}

const today = () => now().slice(0, 10);

export class UsageQueries extends Queries {
  readonly #ofTicket = compileOnce(this.db, (id: number) =>
    this.db.selectFrom('tickets').select(COLUMNS).where('id', '=', id),
  );
  readonly #ofDay = compileOnce(this.db, (day: string) =>
    this.db.selectFrom('daily_usage').select(COLUMNS).where('day', '=', day),
  );

  /** Counts a model call for the day and, if it was a Ticket's, for that Ticket. */
  async add(usage: Usage, ticket?: number): Promise<void> {
    const row = toRow(usage);
    await this.db
      .insertInto('daily_usage')
      .values({ day: today(), ...row })
      .onConflict((c) => c.column('day').doUpdateSet(raised('daily_usage', row)))
      .execute();
    if (ticket) await this.addToTicket(usage, ticket);
  }

  /** Counts for a Ticket a call that the day has counted already: the Eval that came before it. */
  async addToTicket(usage: Usage, ticket: number): Promise<void> {
    await this.db
      .updateTable('tickets')
      .set(raised('tickets', toRow(usage)))
      .where('id', '=', ticket)
      .execute();
  }

  async today(): Promise<Required<Usage>> {
    return toUsage(await this.#today());
  }

  async spentToday(): Promise<Spent> {
    return toSpent(await this.#today());
  }

  async spentOn(ticket: number): Promise<Spent> {
    const [row] = await this.#ofTicket(ticket);
    if (!row) throw new Error(`There is no Ticket ${ticket}.`);
    return toSpent(row);
  }

  async #today(): Promise<Row> {
    return (await this.#ofDay(today()))[0] ?? NOTHING;
  }
}
