import { cut } from '../domain/text/shorten.js';
import type { TicketRecord } from '../domain/ticket/record.js';
import { forgeFor, loadWorkspace, type Services } from './services.js';

const DIFF_CHARACTERS = 300_000;

/** A Ticket's work so far, on the host that has its directory. */
export async function readDiff(services: Services, ticket: TicketRecord): Promise<string> {
  const { repository, state } = ticket;
  const forge = forgeFor(services, repository);
  const directory = await loadWorkspace(services, ticket);
  if (!(await directory.isPrepared())) return '';
  const pull = state.pulls.at(-1);
  const base = pull ? (await forge.pull(repository, pull.number)).base : (await forge.remote(repository)).defaultBranch;
  return cut(services.secrets.mask(await directory.diff(base)), DIFF_CHARACTERS, '\n… cut');
}
