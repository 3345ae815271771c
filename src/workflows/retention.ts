import { continueAsNew } from '@temporalio/workflow';
import { logFailure, activities, TIME_LIMIT } from './activities.js';
import { onHost } from './host.js';

/** One run of the retention Schedule: directories a page at a time, each on its host, and then the store's records. */
export async function retention(after = 0): Promise<void> {
  const { due, next } = await activities('Find expired directories').listExpiredDirectories(after);
  for (const { id, host } of due)
    await logFailure(onHost(host, `Expire the directory of Ticket ${id}`, (on) => on.expireDirectory(id)));
  if (next) await continueAsNew<typeof retention>(next);
  await activities('Remove old transcripts, Triggers and Decisions', TIME_LIMIT.long).removeOldRecords();
}
