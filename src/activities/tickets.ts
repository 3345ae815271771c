import { sleep } from '@temporalio/activity';
import { handBackMessages } from '../agent/hand-back.js';
import { Refusal } from '../domain/failure.js';
import { Limits } from '../domain/settings/limits.js';
import type { TicketRecord } from '../domain/ticket/record.js';
import type { Input, TicketState } from '../domain/ticket/state.js';
import { isMessage } from '../domain/trigger.js';
import type { Dependencies } from './dependencies.js';

const SWEEP_MS = 1000;
/** Temporal's lists lag behind its workflows. */
const SWEEP_OVERLAP_MS = 60_000;

export type TicketHeading = Pick<TicketRecord, 'title' | 'repository' | 'thread'> & {
  requester: string;
  /** A person asked for the work in so many words. */
  asked: boolean;
};

export interface TicketActivities {
  loadTicket(id: number): Promise<{ heading: TicketHeading; state: TicketState }>;
  saveTicket(state: TicketState): Promise<void>;
  readLimits(): Promise<Limits & { paused: boolean }>;
  readInputs(ticket: number, triggers: string[]): Promise<Input[]>;
  handBack(ticket: number, triggers: string[]): Promise<void>;
  /** A terminated workflow runs no more code, so this sends its Ticket a stop. Runs until it is cancelled. */
  stopTerminatedTickets(): Promise<void>;
}

export function ticketActivities({ parts, control, client }: Dependencies): TicketActivities {
  const { store } = parts;
  /** Outlasts the sweep, which every new run of `slots` begins again. */
  let sweptUntil = new Date(0);

  async function stopIfCutOff(workflowId: string): Promise<void> {
    const ticket = await store.tickets.find(Number(workflowId.replace('worker-', '')));
    if (!ticket || ticket.state.outcome) return;
    // A reset also terminates a run, and starts the next.
    const { status } = await client.workflow.getHandle(workflowId).describe();
    if (status.name !== 'RUNNING') await control.stop(ticket.id);
  }

  return {
    async loadTicket(id) {
      const ticket = await store.tickets.find(id);
      if (!ticket) throw new Refusal(`There is no Ticket ${id}.`);
      const { title, repository, thread, mandate, state } = ticket;
      return {
        heading: { title, repository, thread, requester: mandate.requester, asked: mandate.strength === 'explicit' },
        state,
      };
    },

    saveTicket: (state) => store.tickets.save(state),

    readLimits: async () => ({
      ...Limits.parse(await store.settings.get('executor')),
      paused: await store.status.isPaused(),
    }),

    readInputs: (ticket, triggers) => store.subscriptions.deliveries(ticket, triggers),

    async handBack(ticket, triggers) {
      await handBackMessages(parts, ticket, (await store.triggers.all(triggers)).filter(isMessage));
    },

    async stopTerminatedTickets() {
      for (; ; await sleep(SWEEP_MS)) {
        const query = `WorkflowType = 'ticket' AND ExecutionStatus IN ('Terminated', 'Failed') AND CloseTime > '${sweptUntil.toISOString()}'`;
        const until = new Date(Date.now() - SWEEP_OVERLAP_MS);
        for await (const { workflowId } of client.workflow.list({ query })) await stopIfCutOff(workflowId);
        sweptUntil = until;
      }
    },
  };
}
