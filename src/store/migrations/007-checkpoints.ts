import { sql, type Kysely } from 'kysely';

type Row = Record<string, string | number | null>;
type Database = Kysely<Record<'tickets' | 'deliveries' | 'triggers', Row>>;

/** What this migration reads of a state that 0.1.0 saved. */
interface OldState {
  stage: string;
  outcome: string | null;
  queuings: number;
  steps: number;
  turn: object | null;
  /** It stayed set after the answer. */
  forPerson?: boolean;
  inbox: { kind: string; spent?: true }[];
  /** The latest 200 inputs that it had taken in. */
  seen: string[];
}

/** A quote inside a JSON string is escaped, so these patterns match only keys. */
function renameFields(json: string): string {
  return json
    .replaceAll('"capTold":', '"capAnnounced":')
    .replaceAll('"silences":', '"answersWithoutCall":')
    .replaceAll('"spent":', '"startedTurn":');
}

async function changeTables({ schema }: Database, postgres: boolean): Promise<void> {
  const add = (table: string, column: string, type: 'text' | 'bigint', standard?: string | number) =>
    schema
      .alterTable(table)
      .addColumn(column, type, (c) => (standard === undefined ? c : c.notNull().defaultTo(standard)));
  const statements = [
    schema.alterTable('tickets').renameColumn('state', 'checkpoint'),
    // A process of 0.1.0 that still runs must not use a Ticket. It can neither parse nor write this constant column.
    schema.alterTable('tickets').addColumn('state', 'text', (c) => {
      const constant = c.generatedAlwaysAs(sql`'Upgrade this program.'`);
      return postgres ? constant.stored() : constant;
    }),
    ...['generation', 'saved_at_event', 'inputs', 'applied', 'active', 'stop_requested', 'awaits_model'].map((column) =>
      add('tickets', column, 'bigint', 0),
    ),
    add('tickets', 'slot_claim', 'text'),
    add('tickets', 'slot_granted', 'bigint'),
    schema.createIndex('tickets_active').on('tickets').column('active'),
    add('deliveries', 'number', 'bigint', 0),
    add('triggers', 'lane', 'text', ''),
    schema
      .createTable('evals')
      .addColumn('id', postgres ? 'bigserial' : 'integer', (c) => (postgres ? c : c.autoIncrement()).primaryKey())
      .addColumn('key', 'text', (c) => c.notNull().unique())
      .addColumn('thread', 'text', (c) => c.notNull())
      .addColumn('candidate', 'text', (c) => c.notNull())
      .addColumn('phase', 'text', (c) => c.notNull())
      .addColumn('failures', 'bigint', (c) => c.notNull().defaultTo(0)),
  ];
  for (const statement of statements) await statement.execute();
}

/** Numbers the deliveries whose signals had not been applied, and gives how many there are. */
async function numberUnapplied(db: Database, ticket: number, seen: string[]): Promise<number> {
  const { rows } = await sql<{ id: string }>`
    select id from deliveries join triggers on id = trigger_id where ticket = ${ticket} order by seq`.execute(db);
  const ids = rows.map(({ id }) => id);
  // A full `seen` has dropped its oldest ids, so all before the first one that it still has were applied.
  const from = seen.length < 200 ? 0 : ids.findIndex((id) => seen.includes(id));
  const unapplied = from < 0 ? [] : ids.slice(from).filter((id) => !seen.includes(id));
  for (const [index, id] of unapplied.entries()) {
    const update = db.updateTable('deliveries').set({ number: index + 1 });
    await update.where('ticket', '=', ticket).where('trigger_id', '=', id).execute();
  }
  return unapplied.length;
}

async function convertTicket(db: Database, row: Row): Promise<void> {
  const id = Number(row.id);
  const since = Date.parse(String(row.checkpoint ? row.updated_at : row.created_at));
  const unsaved = { stage: 'queued', outcome: null, queuings: 0, steps: 0, turn: null, inbox: [], seen: [] };
  const { seen, ...old }: OldState = row.checkpoint ? JSON.parse(String(row.checkpoint)) : unsaved;
  const inputs = old.outcome === 'stopped' ? 0 : await numberUnapplied(db, id, seen);
  const newInTurn = { startedAt: since, outageAnnounced: false, probing: false, step: null, ending: null };
  const turn = old.turn && { ...old.turn, ...newInTurn };
  const reportedWaiting = !turn && ['waiting', 'working'].includes(old.stage);
  const checkpoint = {
    ...old,
    turn,
    pastTurnsMs: 0,
    forPerson: !!old.forPerson && (!!turn || reportedWaiting),
    awaitsChecks: reportedWaiting || undefined,
    queuedAt: since,
    applied: 0,
    pendingUpdates: [],
    outbox: [],
    summaries: [],
    cleanUp: null,
    runs: [],
  };
  const held = old.stage === 'working';
  const followUp = !held && old.steps > 0 && old.inbox.some(({ kind, spent }) => kind === 'person' && !spent);
  const claim = held || old.stage === 'queued' ? { held, queuing: old.queuings, since, followUp } : null;
  const changes = {
    checkpoint: row.checkpoint && renameFields(JSON.stringify(checkpoint)),
    inputs,
    active: Number(!old.outcome || inputs > 0),
    slot_claim: claim && JSON.stringify(claim),
  };
  await db.updateTable('tickets').set(changes).where('id', '=', id).execute();
}

/** Gives each Ticket a checkpoint that a run can start from, and stores what the router and the slots remembered. */
export async function addCheckpoints(untyped: Kysely<unknown>, postgres: boolean): Promise<void> {
  const db = untyped as Database;
  await changeTables(db, postgres);
  const columns = ['id', 'checkpoint', 'created_at', 'updated_at'];
  for (const row of await db.selectFrom('tickets').select(columns).execute()) await convertTicket(db, row);

  const unrouted = db.selectFrom('triggers').select(['id', 'thread']).where('routing', 'is', null);
  for (const { id, thread } of await unrouted.execute())
    await sql`update triggers set lane = ${String(thread).split(':')[0]} where id = ${id}`.execute(db);
}
