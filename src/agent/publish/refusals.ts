/** What keeps a Ticket from publishing, whatever its commits are. */
import type { TicketRecord } from '../../domain/ticket/record.js';
import type { Pull } from '../../ports/forge.js';
import { forgeFor, type Services } from '../services.js';

const INPUTS_READ = 1000;

/** Why the Ticket may push nothing on top of this pull request of somebody else's, if it may not. */
export async function findGuestRefusal(
  services: Pick<Services, 'forges' | 'store'>,
  { repository }: TicketRecord,
  { fork, state, branch }: Pull,
  defaultBranch: string,
): Promise<string | undefined> {
  const advice = 'Put what you would change in your answer.';
  if (fork) {
    const { publishForks } = await services.store.settings.get('executor');
    return publishForks ? undefined : `This pull request is from a fork, and publishForks is off. ${advice}`;
  }
  const isRefused =
    state === 'open' &&
    (branch === defaultBranch || (await forgeFor(services, repository).isProtected(repository, branch)));
  return isRefused ? `${branch} is a default or protected branch, and is never pushed to. ${advice}` : undefined;
}

/** Whether a close has come that the Executor has yet to read: of this pull request, or else of the Ticket's issue. */
export async function hasUnreadClose(
  { store }: Pick<Services, 'store'>,
  { id, state }: TicketRecord,
  pull?: number,
): Promise<boolean> {
  const { inputs } = await store.subscriptions.deliveriesAfter(id, state.applied, INPUTS_READ);
  const latest = [...state.inbox, ...inputs].findLast(
    (input) => (input.kind === 'closed' || input.kind === 'reopened') && input.pull === pull,
  );
  return latest?.kind === 'closed';
}
