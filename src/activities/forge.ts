import { Roster } from '../agent/eval/roster.js';
import { forgeFor, sourceFor } from '../agent/services.js';
import { mayMerge } from '../domain/ticket/merge.js';
import type { Dependencies } from './dependencies.js';

export interface ForgeActivities {
  /** The pull request that a request was made on, if it is still open. A fork's branch is none of ours. */
  readGuestPull(ticket: number, pull: number): Promise<{ branch: string } | undefined>;
  mergeIfApproved(ticket: number, pull: number): Promise<boolean>;
}

export function forgeActivities({ services }: Dependencies): ForgeActivities {
  const { store } = services;
  return {
    async readGuestPull(ticket, number) {
      const { repository } = await store.tickets.get(ticket);
      const { state, fork, branch } = await forgeFor(services, repository).pull(repository, number);
      return state === 'open' ? { branch: fork ? '' : branch } : undefined;
    },

    async mergeIfApproved(ticket, number) {
      const { repository } = await store.tickets.get(ticket);
      const forge = forgeFor(services, repository);
      const pull = await forge.pull(repository, number);
      const { checksPassed, approvers } = await forge.mergeStatus(repository, number, pull.head);
      const { allowed, bots, reviewers } = await (
        await Roster.load(services)
      ).lists(sourceFor(services, forge.threadName(repository, number)));
      const approved = approvers.some((id) => allowed.has(id) && !bots.has(id) && !reviewers.has(id));
      if (!mayMerge({ ...pull, checksPassed, approved })) return false;
      await forge.merge(repository, number, pull.head);
      return true;
    },
  };
}
