import { Roster, type RosterServices } from '../agent/eval/roster.js';
import { askRequester } from '../agent/publish/reviewers.js';
import { forgeFor, sourceFor, type Services } from '../agent/services.js';
import { unlessPermanent } from '../domain/errors.js';
import { mayMerge } from '../domain/ticket/merge.js';

export function createForgeActivities(services: RosterServices & Pick<Services, 'forges'>) {
  const { store } = services;
  return {
    /** The pull request on which work was asked for, if it is still open. A fork's branch cannot be pushed to. */
    async readGuestPull(ticket: number, number: number): Promise<{ branch: string } | undefined> {
      const { repository } = await store.tickets.get(ticket);
      const { state, fork, branch } = await forgeFor(services, repository).pull(repository, number);
      return state === 'open' ? { branch: fork ? '' : branch } : undefined;
    },

    /** Asks the requester to review one of the Ticket's own pull requests, once. Only an outage throws. */
    async askForReview(id: number, number: number): Promise<void> {
      const ticket = await store.tickets.get(id);
      const pull = forgeFor(services, ticket.repository).pull(ticket.repository, number);
      await pull.then((found) => askRequester(services, ticket, found)).catch(unlessPermanent);
    },

    async hasChecks(ticket: number, number: number, head: string): Promise<boolean> {
      const { repository } = await store.tickets.get(ticket);
      return (await forgeFor(services, repository).mergeStatus(repository, number, head)).hasChecks;
    },

    async mergeIfApproved(ticket: number, number: number): Promise<boolean> {
      const { repository } = await store.tickets.get(ticket);
      const forge = forgeFor(services, repository);
      const pull = await forge.pull(repository, number);
      const { checksPassed, approvers } = await forge.mergeStatus(repository, number, pull.head);
      const roster = await Roster.load(services);
      const { allowed, bots, reviewers } = await roster.lists(
        sourceFor(services, forge.threadName(repository, number)),
      );
      const approved = approvers.some((id) => allowed.has(id) && !bots.has(id) && !reviewers.has(id));
      if (!mayMerge({ ...pull, checksPassed, approved })) return false;
      await forge.merge(repository, number, pull.head);
      return true;
    },
  };
}
