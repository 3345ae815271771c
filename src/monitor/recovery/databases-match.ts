import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import { latestRun } from '../../activities/runs.js';
import { PermanentError } from '../../domain/errors.js';
import type { Config } from '../../process/config.js';
import { stateFiles } from '../../process/state-dir.js';
import type { Store } from '../../store/store.js';
import { ticketIdOf, ticketWorkflowId } from '../../workflows/messages.js';

/** The newest runs are enough to show a Ticket that the database has never had. */
const RUNS_LOOKED_AT = 100;

/** Throws if there is a workflow or a folder of a Ticket that the database lacks: a new Ticket would take its id. */
export async function requireKnownTickets(workflowIds: string[], store: Store, config: Config): Promise<void> {
  const folder = join(config.stateDir, 'tickets');
  const folders = existsSync(folder) ? readdirSync(folder).map((name) => Number(name) || 0) : [];
  const ids = [...folders, ...workflowIds.map((id) => ticketIdOf(id) ?? 0)];
  const highest = ids.reduce((most, id) => Math.max(most, id), 0);
  const last = await store.tickets.lastId();
  if (highest <= last) return;
  const database = 'file' in config.database ? config.database.file : 'The database of DATABASE_URL';
  const has = last ? `ends at Ticket ${last}` : 'has no Ticket';
  const forget = config.temporal.embedded
    ? `delete ${stateFiles(config.stateDir).temporal}*`
    : 'use a new TEMPORAL_NAMESPACE';
  throw new PermanentError(
    `${database} ${has}, but Temporal or the state directory has a Ticket ${highest}. The database was emptied, or replaced by an older or another one. Put it back, or restore a backup. To go on with it as it is, ${forget}, and move the folders of the missing Tickets out of ${folder}.`,
  );
}

export async function requireMatchingTemporal(client: Client, store: Store, config: Config): Promise<void> {
  const next = await latestRun(client, ticketWorkflowId((await store.tickets.lastId()) + 1));
  const ids = next ? [next.workflowId] : [];
  const newest = client.workflow.list({ query: "WorkflowType = 'ticket'", pageSize: RUNS_LOOKED_AT });
  for await (const { workflowId } of newest) if (ids.push(workflowId) >= RUNS_LOOKED_AT) break;
  await requireKnownTickets(ids, store, config);
}
