import { sql, type UpdateObject } from 'kysely';
import { TicketState } from '../domain/ticket/checkpoint.js';
import { findNeed } from '../domain/ticket/need.js';
import { toPullsSearchText } from '../domain/ticket/search.js';
import { slotClaim, type Claimant, type SlotClaim } from '../domain/ticket/slots.js';
import { isActive, type TicketState as State } from '../domain/ticket/state.js';
import type { UnsavedStep, Writer } from '../domain/ticket/writer.js';
import { compileOnce } from './compile-once.js';
import { now, Queries } from './database.js';
import { PullQueries } from './pulls.js';
import type { Tables } from './tables.js';

/** The columns that are derived from a state, so that queries need not parse the checkpoint. */
function toColumns(state: State, json: string): UpdateObject<Tables, 'tickets'> {
  const { stage, outcome, host, applied } = state;
  const since = (column: string, holds: boolean) =>
    holds ? sql<string>`coalesce(${sql.ref(column)}, ${now()})` : null;
  const claim = slotClaim(state);
  const hasOwnPull = state.pulls.some(({ own }) => own);
  const hasInput = sql<number>`case when inputs > ${applied} or stop_requested = 1 then 1 else 0 end`;
  return {
    checkpoint: json,
    stage,
    outcome,
    need: findNeed(state)?.need ?? null,
    pulls_search_text: toPullsSearchText(state),
    host,
    applied,
    active: isActive(state) ? 1 : outcome === 'stopped' ? 0 : hasInput,
    awaits_model: Number(!!state.awaitsModel && stage === 'failed'),
    status_due: sql<number>`status_due + 1`,
    slot_claim: claim && JSON.stringify(claim),
    updated_at: now(),
    first_pull_at: since('first_pull_at', hasOwnPull),
    ended_at: since('ended_at', stage === 'ended'),
  };
}

/** Saves Tickets' checkpoints, and finds the Tickets that need a workflow run or a slot. */
export class CheckpointQueries extends Queries {
  readonly #saveStep = compileOnce(
    this.db,
    (checkpoint: string, saved_at_event: number, updated_at: string, id: number, generation: number, event: number) =>
      this.db
        .updateTable('tickets')
        .set({ checkpoint, saved_at_event, updated_at, status_due: sql`status_due + 1` })
        .where('id', '=', id)
        .where('generation', '=', generation)
        .where('saved_at_event', '<=', event)
        .returning('id'),
  );

  /** Starts a new generation and returns it. From then on no earlier run can save. */
  async supersede(id: number): Promise<number> {
    const update = this.db.updateTable('tickets').set({ generation: sql`generation + 1`, saved_at_event: 0 });
    return (await update.where('id', '=', id).returning('generation').executeTakeFirst())?.generation ?? 0;
  }

  /** Returns whether the state was saved. Without `writer` it always is. */
  async save(state: State, writer?: Writer): Promise<boolean> {
    const columns = toColumns(state, this.secrets.json(TicketState.parse(state)));
    let update = this.db.updateTable('tickets').set(columns).where('id', '=', state.id);
    if (writer) {
      const { generation, event } = writer;
      update = update
        .set({ saved_at_event: event })
        .where('generation', '=', generation)
        .where('saved_at_event', '<=', event);
    }
    if (!(await update.returning('id').executeTakeFirst())) return false;
    await new PullQueries(this.db, this.secrets).recordOwn(state);
    return true;
  }

  /** Saves that the step numbered `steps` has begun, as `save` would. No derived column depends on that. */
  async saveStep(stored: State, steps: number, { turn, writer }: UnsavedStep): Promise<boolean> {
    const checkpoint = this.secrets.json({ ...stored, steps, turn });
    const { generation, event } = writer;
    return (await this.#saveStep(checkpoint, event, now(), stored.id, generation, event)).length > 0;
  }

  async requestStop(id: number): Promise<void> {
    // A Ticket that is stopped already saves no more, so nothing would make it inactive again.
    const active = sql<number>`case when outcome = 'stopped' then active else 1 end`;
    await this.db.updateTable('tickets').set({ stop_requested: 1, active }).where('id', '=', id).execute();
  }

  /** Whether a stop is stored, and for which of its queuings the Ticket was last given a slot. */
  async readStopAndGrant(id: number): Promise<{ stop: boolean; granted: number | null }> {
    const query = this.db.selectFrom('tickets').select(['stop_requested', 'slot_granted']).where('id', '=', id);
    const row = await query.executeTakeFirstOrThrow();
    return { stop: row.stop_requested === 1, granted: row.slot_granted };
  }

  /** The Tickets that need a running workflow, those that work or are queued first. */
  async active(): Promise<number[]> {
    const query = this.#active()
      .select('id')
      .orderBy(sql`slot_claim is null`)
      .orderBy('id');
    return (await query.execute()).map(({ id }) => id);
  }

  /** For each active Ticket: its history's length at its last save, and whether it has a slot or unread inputs. */
  async lastSaves(): Promise<{ id: number; event: number; isAtWork: boolean }[]> {
    const query = this.#active().select(['id', 'saved_at_event', 'slot_claim', 'inputs', 'applied']);
    const rows = await query.orderBy(sql`slot_claim is null`).execute();
    return rows.map(({ id, saved_at_event: event, slot_claim, inputs, applied }) => ({
      id,
      event,
      isAtWork: slot_claim !== null || inputs > applied,
    }));
  }

  async isActive(id: number): Promise<boolean> {
    return !!(await this.#active().select('id').where('id', '=', id).executeTakeFirst());
  }

  /** The Tickets with a stored stop that has not taken effect. */
  async stopping(): Promise<number[]> {
    const query = this.#active().select('id').where('stop_requested', '=', 1);
    const rows = await query.where(sql<boolean>`coalesce(outcome, '') <> 'stopped'`).execute();
    return rows.map(({ id }) => id);
  }

  /** The Tickets that failed because the model's provider refused the key, the balance or the name. */
  async awaitingModel(): Promise<number[]> {
    return (await this.#active().select('id').where('awaits_model', '=', 1).execute()).map(({ id }) => id);
  }

  /** The Tickets that have unread inputs, and no running turn that would read them. */
  async restingWithInputs(): Promise<number[]> {
    const query = this.#active().select('id').whereRef('inputs', '>', 'applied').where('stage', '!=', 'working');
    return (await query.execute()).map(({ id }) => id);
  }

  /** The Tickets whose status comments may be behind, each with the count to hand to `settleStatus`. */
  statusesDue(): Promise<{ id: number; saves: number }[]> {
    return this.db.selectFrom('tickets').select(['id', 'status_due as saves']).where('status_due', '>', 0).execute();
  }

  /** Notes that a Ticket's status comments are up to date, unless it has been saved again meanwhile. */
  async settleStatus(id: number, saves: number): Promise<void> {
    const update = this.db.updateTable('tickets').set({ status_due: 0 });
    await update.where('id', '=', id).where('status_due', '=', saves).execute();
  }

  async claimants(): Promise<(Claimant & { savedAt: string })[]> {
    const query = this.db
      .selectFrom('tickets')
      .select(['id', 'repository', 'directory_host', 'slot_claim', 'slot_granted', 'updated_at']);
    const rows = await query.where('stage', 'in', ['queued', 'working']).where('slot_claim', 'is not', null).execute();
    return rows.map(
      ({ id: ticket, repository, directory_host: host, slot_claim, slot_granted, updated_at: savedAt }) => {
        const claim: SlotClaim = JSON.parse(String(slot_claim));
        return { ...claim, ticket, repository, host, savedAt, granted: !claim.held && slot_granted === claim.queuing };
      },
    );
  }

  async grant({ ticket, queuing }: Claimant): Promise<void> {
    await this.db.updateTable('tickets').set({ slot_granted: queuing }).where('id', '=', ticket).execute();
  }

  #active() {
    return this.db.selectFrom('tickets').where('active', '=', 1);
  }
}
