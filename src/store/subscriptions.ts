import type { TicketRecord } from '../domain/ticket/record.js';
import type { Input, Role } from '../domain/ticket/state.js';
import { Queries } from './database.js';
import { toTicket } from './tickets.js';

/** Which Tickets hear a Thread, and what each was sent. */
export class SubscriptionQueries extends Queries {
  /** A Subscription is only ever made closer: one for context alone gives way to any other. */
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

  followed(repository: string): Promise<{ thread: string; activeAt: string }[]> {
    return this.db
      .selectFrom('subscriptions')
      .innerJoin('tickets', 'tickets.id', 'ticket')
      .select(({ fn }) => ['subscriptions.thread', fn.max('updated_at').as('activeAt')])
      .where('repository', '=', repository)
      .where('stage', '!=', 'ended')
      .groupBy('subscriptions.thread')
      .execute();
  }

  async addDeliveries(ticket: number, inputs: Input[]): Promise<void> {
    if (!inputs.length) return;
    const rows = inputs.map((input) => ({ ticket, trigger_id: input.id, input: JSON.stringify(input) }));
    await this.db
      .insertInto('deliveries')
      .values(rows)
      .onConflict((c) => c.doNothing())
      .execute();
  }

  /** What the router sent this Ticket for these Triggers, in the order given. Other ids mean nothing to it. */
  async deliveries(ticket: number, triggers: string[]): Promise<Input[]> {
    const query = this.db.selectFrom('deliveries').selectAll().where('ticket', '=', ticket);
    const rows = await query.where('trigger_id', 'in', ['', ...triggers]).execute();
    const inputs = new Map(rows.map((row) => [row.trigger_id, JSON.parse(row.input) as Input]));
    return triggers.flatMap((id) => inputs.get(id) ?? []);
  }
}
