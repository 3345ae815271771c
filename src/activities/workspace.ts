import { cancellationSignal } from '@temporalio/activity';
import { workspaceOf } from '../agent/parts.js';
import type { Serial } from '../domain/serial.js';
import { cut } from '../domain/text.js';
import { nthBranch } from '../domain/ticket/name.js';
import type { TicketRecord } from '../domain/ticket/record.js';
import type { Checkout, Workspace } from '../workspace/workspace.js';
import type { Dependencies } from './dependencies.js';

const HOUR_MS = 3_600_000;
/** Well within what one payload may hold. */
const DIFF_CHARACTERS = 300_000;

/** These run on the host that has the Ticket's directory. */
export interface WorkspaceActivities {
  /** Refreshes the mirror, and makes the directory if there is none. Says whether earlier work was in one that is gone. */
  prepare(ticket: number): Promise<{ lostDirectory: boolean }>;
  awaitJob(ticket: number, job: string): Promise<void>;
  killJobs(ticket: number): Promise<void>;
  readDiff(ticket: number): Promise<string>;
}

/** A directory starts from the latest open pull request, and otherwise on the branch that the next one will have. */
function startOf({ name, state: { pulls } }: TicketRecord): Omit<Checkout, 'remote'> {
  const open = pulls.findLast(({ state }) => state === 'open');
  const next = nthBranch(name, pulls.filter(({ own }) => own).length + 1);
  return open ? { branch: open.branch || next, pull: open.number } : { branch: next };
}

export function workspaceActivities({ parts }: Dependencies, directories: Serial): WorkspaceActivities {
  const { store, forge, workspaces } = parts;
  const workspace = async (ticket: number): Promise<Workspace> => workspaceOf(parts, await store.tickets.get(ticket));

  return {
    async prepare(id) {
      const ticket = await store.tickets.get(id);
      const [remote, directory] = await Promise.all([forge.remote(ticket.repository), workspaceOf(parts, ticket)]);
      const lost = `lost-directory:${id}:${ticket.state.steps}`;
      if (await directories.run(String(id), () => directory.isPrepared())) {
        await workspaces.refresh(remote, cancellationSignal());
      } else {
        if (ticket.state.steps > 0) await store.effects.finish(lost, id, true);
        await directory.prepare({ remote, ...startOf(ticket) }, cancellationSignal());
      }
      return { lostDirectory: !!(await store.effects.get(lost)) };
    },

    async awaitJob(ticket, job) {
      const directory = await workspace(ticket);
      while ((await directory.awaitJob(job, HOUR_MS, cancellationSignal())).state === 'running')
        cancellationSignal().throwIfAborted();
    },

    killJobs: async (ticket) => (await workspace(ticket)).killAll(),

    async readDiff(id) {
      const { repository, state } = await store.tickets.get(id);
      const directory = await workspace(id);
      if (!(await directory.isPrepared())) return '';
      const pull = state.pulls.at(-1);
      const base = pull
        ? (await forge.pull(repository, pull.number)).base
        : (await forge.remote(repository)).defaultBranch;
      return cut(parts.secrets.mask(await directory.diff(base)), DIFF_CHARACTERS, '\n… cut');
    },
  };
}
