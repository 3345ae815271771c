import { sql, type Selectable } from 'kysely';
import { TicketState } from '../domain/ticket/checkpoint.js';
import type { Need } from '../domain/ticket/need.js';
import type { TicketRecord } from '../domain/ticket/record.js';
import { parseSearch, toSearchText } from '../domain/ticket/search.js';
import { slotClaim } from '../domain/ticket/slots.js';
import { newTicketState, type Stage } from '../domain/ticket/state.js';
import { compileOnce } from './compile-once.js';
import { now, Queries, type Page } from './database.js';
import { keyValueTables } from './key-value-tables.js';
import type { Tables } from './tables.js';
import { toUsage } from './usage.js';

export interface TicketFilter {
  stages?: readonly Stage[];
  repository?: string;
  needs?: readonly Need[];
  /** As `parseSearch` reads it. */
  search?: string;
}

export function toTicket(row: Selectable<Tables['tickets']>): TicketRecord {
  const { id, name, title, repository, thread } = row;
  return {
    id,
    name,
    title,
    repository,
    thread,
    mandate: JSON.parse(row.mandate),
    approvals: JSON.parse(row.approvals),
    state: row.checkpoint
      ? TicketState.parse(JSON.parse(row.checkpoint))
      : newTicketState(id, Date.parse(row.created_at)),
    directoryHost: row.directory_host,
    usage: toUsage(row),
    createdAt: row.created_at,
    updatedAt: row.updated_at,
    endedAt: row.ended_at,
  };
}

export class TicketQueries extends Queries {
  readonly #find = compileOnce(this.db, (id: number) => this.db.selectFrom('tickets').selectAll().where('id', '=', id));

  /** Inside a transaction: waits for any other that has called this, so that what was looked for cannot appear meanwhile. */
  takeTurn(): Promise<void> {
    return keyValueTables(this.db, this.secrets).install.set('ticketsLock', true);
  }

  /** Makes the Ticket of the Eval or request named `key`, and gives its id. */
  async add(
    key: string,
    ticket: Pick<TicketRecord, 'name' | 'title' | 'repository' | 'thread' | 'mandate'>,
  ): Promise<number> {
    const text = { title: this.secrets.mask(ticket.title), mandate: this.secrets.json(ticket.mandate) };
    const claim = slotClaim(newTicketState(0, Date.now()));
    const queued = { stage: 'queued' as const, active: 1, slot_claim: JSON.stringify(claim) };
    const search_text = toSearchText({ ...ticket, title: text.title });
    const row = { ...ticket, ...text, ...queued, search_text, key, created_at: now(), updated_at: now() };
    return (await this.db.insertInto('tickets').values(row).returning('id').executeTakeFirstOrThrow()).id;
  }

  async find(id: number): Promise<TicketRecord | undefined> {
    const [row] = await this.#find(id);
    return row && toTicket(row);
  }

  async get(id: number): Promise<TicketRecord> {
    const ticket = await this.find(id);
    if (!ticket) throw new Error(`There is no Ticket ${id}.`);
    return ticket;
  }

  async findByKey(key: string): Promise<TicketRecord | undefined> {
    const row = await this.db.selectFrom('tickets').selectAll().where('key', '=', key).executeTakeFirst();
    return row && toTicket(row);
  }

  /** Of the Tickets whose key begins with `prefix`, the newest that is live, or else the newest. */
  async findLatest(prefix: string): Promise<TicketRecord | undefined> {
    const query = this.db.selectFrom('tickets').selectAll();
    const matching = query.where(sql`substr(key, 1, ${sql.lit(prefix.length)})`, '=', prefix);
    const liveFirst = matching.orderBy(sql`stage = 'ended'`).orderBy('id', 'desc');
    const row = await liveFirst.limit(1).executeTakeFirst();
    return row && toTicket(row);
  }

  async hasName(name: string): Promise<boolean> {
    return !!(await this.db.selectFrom('tickets').select('id').where('name', '=', name).executeTakeFirst());
  }

  async list({ before, limit }: Page, filter: TicketFilter = {}): Promise<TicketRecord[]> {
    const { stages, needs, repository, search = '' } = filter;
    let query = this.db.selectFrom('tickets').selectAll().orderBy('id', 'desc').limit(limit);
    if (before !== undefined) query = query.where('id', '<', before);
    if (stages?.length) query = query.where('stage', 'in', stages);
    if (repository) query = query.where('repository', '=', repository);
    if (needs) query = query.where('need', 'in', needs);
    for (const { text, id = 0 } of parseSearch(search)) {
      const pattern = `%${text.replace(/[%_!]/g, '!$&')}%`;
      query = query.where(sql<boolean>`(search_text || pulls_search_text like ${pattern} escape '!' or id = ${id})`);
    }
    return (await query.execute()).map(toTicket);
  }

  async inStages(stages: readonly Stage[]): Promise<TicketRecord[]> {
    return (await this.db.selectFrom('tickets').selectAll().where('stage', 'in', stages).execute()).map(toTicket);
  }

  /** How many Tickets are in `stage`, on one host or on all. */
  async count(stage: Stage, host?: string): Promise<number> {
    let query = this.db
      .selectFrom('tickets')
      .select(({ fn }) => fn.countAll<number>().as('count'))
      .where('stage', '=', stage);
    if (host) query = query.where('host', '=', host);
    return (await query.executeTakeFirstOrThrow()).count;
  }

  async countNeedingPerson(): Promise<number> {
    const query = this.db.selectFrom('tickets').select(({ fn }) => fn.countAll<number>().as('count'));
    return (await query.where('need', 'is not', null).executeTakeFirstOrThrow()).count;
  }

  /** The highest id that a Ticket has, or 0. */
  async lastId(): Promise<number> {
    const row = await this.db.selectFrom('tickets').select('id').orderBy('id', 'desc').limit(1).executeTakeFirst();
    return row?.id ?? 0;
  }
}
