import type { ColumnDefinitionBuilder as Column, CreateTableBuilder, Kysely } from 'kysely';

type Table = CreateTableBuilder<string, string>;

const required = (column: Column) => column.notNull();

function texts(...names: string[]): (table: Table) => Table {
  return (table) => names.reduce((built, name) => built.addColumn(name, 'text', required), table);
}

function tokens(table: Table): Table {
  const names = ['input_tokens', 'cached_tokens', 'output_tokens'];
  return names.reduce((built, name) => built.addColumn(name, 'bigint', (c) => c.notNull().defaultTo(0)), table);
}

export async function createCoreTables({ schema }: Kysely<unknown>, postgres: boolean): Promise<void> {
  const keyed = (name: string, key: string, type: 'text' | 'bigint' = 'text'): Table =>
    schema.createTable(name).addColumn(key, type, (c) => c.primaryKey());
  const numbered = (name: string, key = 'id'): Table =>
    postgres
      ? schema.createTable(name).addColumn(key, 'bigserial', (c) => c.primaryKey())
      : schema.createTable(name).addColumn(key, 'integer', (c) => c.primaryKey().autoIncrement());
  const index = (table: string, ...columns: string[]) =>
    schema
      .createIndex([table, ...columns].join('_'))
      .on(table)
      .columns(columns);

  const statements = [
    keyed('settings', 'name').$call(texts('value')).addColumn('revision', 'bigint', required),
    keyed('policies', 'version', 'bigint').$call(texts('value', 'created_at')),
    keyed('instructions', 'revision', 'bigint').$call(texts('config', 'created_at')),
    keyed('marks', 'key').$call(texts('value', 'updated_at')),
    keyed('daily_usage', 'day').$call(tokens),

    schema.createTable('pins').$call(texts('source', 'entry', 'account')),
    index('pins', 'source', 'entry').unique(),

    numbered('triggers', 'seq')
      .$call(texts('id', 'repository', 'thread', 'body', 'created_at'))
      .addColumn('routing', 'text'),
    index('triggers', 'id').unique(),
    index('triggers', 'thread'),
    index('triggers', 'seq').where('routing' as 'seq', 'is', null),

    numbered('decisions')
      .$call(texts('key', 'repository', 'thread', 'decision', 'body', 'created_at'))
      .addColumn('would_accept', 'integer', required)
      .addColumn('evaluated_again', 'integer', (c) => c.notNull().defaultTo(0)),
    index('decisions', 'key').unique(),
    index('decisions', 'thread'),
    index('decisions', 'decision'),

    numbered('tickets')
      .$call(texts('key', 'repository', 'name', 'title', 'thread', 'mandate', 'stage', 'created_at', 'updated_at'))
      .$call(tokens)
      .addColumn('state', 'text')
      .addColumn('outcome', 'text')
      .addColumn('host', 'text')
      .addColumn('first_pull_at', 'text')
      .addColumn('ended_at', 'text'),
    index('tickets', 'key').unique(),
    index('tickets', 'name').unique(),
    index('tickets', 'stage', 'repository'),

    schema.createTable('subscriptions').$call(texts('thread', 'role')).addColumn('ticket', 'bigint', required),
    index('subscriptions', 'thread', 'ticket').unique(),
    index('subscriptions', 'ticket'),

    schema.createTable('deliveries').$call(texts('trigger_id', 'input')).addColumn('ticket', 'bigint', required),
    index('deliveries', 'ticket', 'trigger_id').unique(),

    numbered('entries')
      .$call(texts('transcript', 'key', 'body', 'created_at'))
      .addColumn('ticket', 'bigint', required),
    index('entries', 'ticket', 'transcript', 'key').unique(),
    index('entries', 'ticket', 'transcript', 'id'),

    keyed('effects', 'key')
      .$call(texts('claimed_at', 'deadline'))
      .addColumn('ticket', 'bigint')
      .addColumn('result', 'text'),
    index('effects', 'ticket'),

    schema
      .createTable('posts')
      .$call(texts('thread', 'message_id'))
      .addColumn('ticket', 'bigint')
      .addColumn('review_thread', 'text'),
    index('posts', 'thread', 'message_id').unique(),
  ];
  for (const statement of statements) await statement.execute();
}
