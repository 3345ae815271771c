import type { TicketRecord } from '../domain/ticket/record.js';
import type { WorkspaceServices } from './services.js';

/** Why the work is not ready, if the directory has commits that the Ticket may publish and never tried to. */
export async function describeUntriedCommits(
  _services: WorkspaceServices,
  _ticket: TicketRecord,
): Promise<string | undefined> {
  return undefined;
}
