import { cut } from '../domain/text.js';
import type { TicketRecord } from '../domain/ticket/record.js';
import { workspaceOf, type Parts } from './parts.js';

const DIFF_CHARACTERS = 300_000;

/** A Ticket's work so far, on the host that has its directory. */
export async function readDiff(parts: Parts, ticket: TicketRecord): Promise<string> {
  const { forge, secrets } = parts;
  const { repository, state } = ticket;
  const directory = await workspaceOf(parts, ticket);
  if (!(await directory.isPrepared())) return '';
  const pull = state.pulls.at(-1);
  const base = pull ? (await forge.pull(repository, pull.number)).base : (await forge.remote(repository)).defaultBranch;
  return cut(secrets.mask(await directory.diff(base)), DIFF_CHARACTERS, '\n… cut');
}
