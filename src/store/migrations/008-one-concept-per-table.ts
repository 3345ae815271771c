import { sql, type Kysely } from 'kysely';

/** Each new table, and the prefix that its rows' keys had in `marks` or `effects`. */
const FROM_MARKS = {
  cursors: 'cursor:',
  feeds: 'feed:',
  hosts: 'host:',
  drains: 'drain:',
  passed_checks: 'setup-passed:',
};
const FROM_EFFECTS = {
  eval_results: 'assessment:',
  decision_actions: 'eval:',
  ticket_lessons: 'lessons:',
  lost_directories: 'lost-directory:',
};
const EMPTY_TABLES = ['waiting_posts', 'diffs', 'refused_hosts', 'members', 'applied_variables', 'dropped_logins'];

/** Each key of the table `install`, and its key in `marks`. */
const INSTALL_KEYS = {
  paused: 'paused',
  setupProblem: 'setup',
  setupPassed: 'setup-passed',
  modelHealth: 'health:model',
  announcedPolicy: 'policy-told',
  triggerHorizon: 'trigger-horizon',
};

/** Gives each concept in `marks` and `effects` its own table. Only writes to the outside world stay in `effects`. */
export async function splitMarksAndEffects(db: Kysely<unknown>, postgres: boolean): Promise<void> {
  const tables = [...Object.keys({ ...FROM_MARKS, ...FROM_EFFECTS }), ...EMPTY_TABLES, 'install', 'unpushed_warnings'];
  const columns = sql`key text primary key, value text not null, updated_at text not null`;
  // In a rolling upgrade, a process of 0.1.0 must not store a Decision whose actions this program would not find.
  if (postgres)
    await sql`alter table effects add constraint upgrade_this_program check (key not like 'eval:%') not valid`.execute(
      db,
    );

  const statements = [
    ...tables.map((table) => sql`create table ${sql.table(table)} (${columns})`),
    ...Object.entries(FROM_MARKS).map(
      ([table, prefix]) => sql`insert into ${sql.table(table)}
        select substr(key, ${sql.lit(prefix.length + 1)}), value, updated_at from marks where key like ${`${prefix}%`}`,
    ),
    ...Object.entries(INSTALL_KEYS).map(
      ([key, old]) => sql`insert into install select ${sql.lit(key)}, value, updated_at from marks where key = ${old}`,
    ),
    sql`drop table marks`,
    // An install that has had a Trigger has more in Temporal's histories, which the next start reads.
    sql`insert into install select 'hasOldHistories', 'true', created_at from triggers limit 1`,
    ...Object.entries(FROM_EFFECTS).flatMap(([table, prefix]) => [
      sql`insert into ${sql.table(table)}
        select substr(key, ${sql.lit(prefix.length + 1)}), result, claimed_at from effects where key like ${`${prefix}%`}`,
      sql`delete from effects where key like ${`${prefix}%`}`,
    ]),
    sql`update eval_results set value = replace(value, '"settlement":', '"checked":')`,
    sql`insert into install select 'id', result, claimed_at from effects where key = 'install'`,
    sql`insert into unpushed_warnings select replace(replace(key, 'unpushed:', ''), ':told', ''),
      '"' || claimed_at || '"', claimed_at from effects where key like 'unpushed:%:told'`,
    sql`delete from effects where key = 'install' or key like 'unpushed:%:told'`,
  ];
  for (const statement of statements) await statement.execute(db);
}
