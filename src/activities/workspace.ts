import { cancellationSignal } from '@temporalio/activity';
import { readDiff } from '../agent/diff.js';
import { forgeFor, loadWorkspace, type Services, type WorkspaceServices } from '../agent/services.js';
import { describeNewBranch } from '../domain/git/branch.js';
import type { Serial } from '../domain/serial.js';
import { nthBranch } from '../domain/ticket/name.js';
import type { TicketRecord } from '../domain/ticket/record.js';
import type { Checkout } from '../ports/workspace.js';
import type { LongWork } from './long-work.js';

const HOUR_MS = 3_600_000;

/** A directory starts from the latest open pull request, and otherwise on the branch that the next one will have. */
function chooseCheckout(ticket: TicketRecord): Omit<Checkout, 'remote'> {
  const open = ticket.state.pulls.findLast(({ state }) => state === 'open');
  const newBranch = describeNewBranch(ticket);
  const next = nthBranch(newBranch.name, newBranch.count);
  return open ? { branch: open.branch || next, pull: open.number } : { branch: next, newBranch };
}

/** These run on the host that has the Ticket's directory. */
export function createWorkspaceActivities(
  services: WorkspaceServices & Pick<Services, 'secrets'>,
  longWork: LongWork,
  directories: Serial,
) {
  const { store, workspaces } = services;

  async function prepare(id: number, signal: AbortSignal): Promise<{ lostDirectory: boolean }> {
    const ticket = await store.tickets.get(id);
    const [remote, directory] = await Promise.all([
      forgeFor(services, ticket.repository).remote(ticket.repository),
      loadWorkspace(services, ticket),
    ]);
    const lost = `${id}:${ticket.state.steps}`;
    if (await directories.run(String(id), () => directory.isPrepared())) {
      await workspaces.refresh(remote, signal);
    } else {
      if (ticket.state.steps > 0) await store.lostDirectories.add(lost, true);
      await directory.prepare({ remote, ...chooseCheckout(ticket) }, signal);
    }
    return { lostDirectory: !!(await store.lostDirectories.get(lost)) };
  }

  return {
    /** Refreshes the mirror, and makes the directory if there is none. `lostDirectory`: earlier work was in one that is gone. */
    prepareDirectory: (id: number): Promise<{ lostDirectory: boolean }> =>
      longWork.run(`prepare:${id}`, (signal) => prepare(id, signal), id),

    async awaitJob(ticket: number, job: string): Promise<void> {
      const directory = await loadWorkspace(services, await store.tickets.get(ticket));
      while ((await directory.awaitJob(job, HOUR_MS, cancellationSignal())).state === 'running')
        cancellationSignal().throwIfAborted();
    },

    async killJobs(ticket: number): Promise<void> {
      longWork.abandon(ticket);
      await workspaces.killAll(ticket);
    },

    storeDiff: async (ticket: number, key: string): Promise<void> =>
      store.diffs.set(key, await readDiff(services, await store.tickets.get(ticket))),
  };
}
