import { sql, type Kysely } from 'kysely';
import type { Approval } from '../domain/ticket/mandate.js';
import type { TicketRecord } from '../domain/ticket/record.js';
import type { Input, Role } from '../domain/ticket/state.js';
import { nonEmpty, now, Queries } from './database.js';
import type { Tables } from './tables.js';
import { toTicket } from './tickets.js';

/** `stored` with the approvals among `inputs`, one for each person. */
function withApprovals(stored: string, inputs: Input[]): string {
  const approvals: Approval[] = JSON.parse(stored);
  for (const input of inputs)
    if (input.kind === 'approval' && !approvals.some(({ by }) => by === input.by))
      approvals.push({ by: input.by, at: now() });
  return JSON.stringify(approvals);
}

/** Which Tickets subscribe to a Thread, and which inputs were delivered to each. */
export class SubscriptionQueries extends Queries {
  /** An existing Subscription changes only if its role is `context`, the weakest. */
  async add(ticket: number, thread: string, role: Role): Promise<void> {
    await this.db
      .insertInto('subscriptions')
      .values({ ticket, thread, role })
      .onConflict((c) =>
        c.columns(['thread', 'ticket']).doUpdateSet({ role }).where('subscriptions.role', '=', 'context'),
      )
      .execute();
  }

  /** Newest first. */
  async on(thread: string): Promise<{ ticket: TicketRecord; role: Role }[]> {
    const query = this.db
      .selectFrom('subscriptions')
      .innerJoin('tickets', 'tickets.id', 'ticket')
      .selectAll('tickets')
      .select('role');
    const rows = await query.where('subscriptions.thread', '=', thread).orderBy('ticket', 'desc').execute();
    return rows.map((row) => ({ ticket: toTicket(row), role: row.role }));
  }

  followed(repository: string, among?: string[]): Promise<{ thread: string; activeAt: string }[]> {
    return this.db
      .selectFrom('subscriptions')
      .innerJoin('tickets', 'tickets.id', 'ticket')
      .select(({ fn }) => ['subscriptions.thread', fn.max('updated_at').as('activeAt')])
      .where('repository', '=', repository)
      .where('stage', '!=', 'ended')
      .$if(!!among, (query) => query.where('subscriptions.thread', 'in', nonEmpty(among ?? [])))
      .groupBy('subscriptions.thread')
      .execute();
  }

  /**
   * Stores the new inputs. The Ticket's row is locked meanwhile, so they become visible in the order of their numbers.
   * An approval takes effect with its input, so that none is granted without waking the Ticket.
   */
  async addDeliveries(ticket: number, inputs: Input[]): Promise<void> {
    if (!inputs.length) return;
    const add = async (db: Kysely<Tables>) => {
      const update = db.updateTable('tickets').where('id', '=', ticket);
      const { inputs: before, approvals } = await update
        .set({ inputs: sql`inputs` })
        .returning(['inputs', 'approvals'])
        .executeTakeFirstOrThrow();
      const rows = inputs.map((input, index) => ({
        ticket,
        number: before + index + 1,
        trigger_id: input.id,
        input: JSON.stringify(input),
      }));
      const added = await db
        .insertInto('deliveries')
        .values(rows)
        .onConflict((c) => c.doNothing())
        .returning('number')
        .execute();
      if (!added.length) return;
      const last = Math.max(...added.map(({ number }) => number));
      await update.set({ inputs: last, active: 1, approvals: withApprovals(approvals, inputs) }).execute();
    };
    await (this.db.isTransaction ? add(this.db) : this.db.transaction().execute(add));
  }

  /** The number under which a Trigger was delivered to a Ticket, if it was. */
  async deliveryNumber(ticket: number, trigger: string): Promise<number | undefined> {
    const query = this.db.selectFrom('deliveries').select('number').where('ticket', '=', ticket);
    return (await query.where('trigger_id', '=', trigger).executeTakeFirst())?.number;
  }

  /** The people's messages that a Ticket had taken in before inputs were numbered, oldest first. */
  async appliedFromPeople(ticket: number): Promise<string[]> {
    const query = this.db.selectFrom('deliveries').innerJoin('triggers', 'triggers.id', 'trigger_id').select('input');
    const rows = await query.where('ticket', '=', ticket).where('number', '=', 0).orderBy('seq').execute();
    return rows.map(({ input }): Input => JSON.parse(input)).flatMap(({ id, kind }) => (kind === 'person' ? id : []));
  }

  /** The Tickets that no turn is running for, and that have people's messages which memory has yet to read. */
  async ticketsWithFeedback(): Promise<number[]> {
    const query = this.db
      .selectFrom('deliveries')
      .innerJoin('tickets', 'tickets.id', 'ticket')
      .select('ticket')
      .distinct();
    const unread = query.where('distilled', '=', 0).where('input', 'like', '%"kind":"person"%');
    return (await unread.where('stage', 'not in', ['queued', 'working']).execute()).map(({ ticket }) => ticket);
  }

  /** The inputs that follow the one numbered `applied`, and the number of the last of them. */
  async deliveriesAfter(ticket: number, applied: number, limit: number): Promise<{ inputs: Input[]; last: number }> {
    const query = this.db.selectFrom('deliveries').select(['number', 'input']).where('ticket', '=', ticket);
    const rows = await query.where('number', '>', applied).orderBy('number').limit(limit).execute();
    return { inputs: rows.map(({ input }) => JSON.parse(input)), last: rows.at(-1)?.number ?? applied };
  }

  /** What the router sent this Ticket for these Triggers, in the order given. Other ids mean nothing to it. */
  async deliveries(ticket: number, triggers: string[]): Promise<Input[]> {
    const query = this.db.selectFrom('deliveries').selectAll().where('ticket', '=', ticket);
    const rows = await query.where('trigger_id', 'in', nonEmpty(triggers)).execute();
    const inputs = new Map(rows.map((row) => [row.trigger_id, JSON.parse(row.input) as Input]));
    return triggers.flatMap((id) => inputs.get(id) ?? []);
  }
}
