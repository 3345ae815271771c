import { handBackMessages } from '../agent/hand-back.js';
import { PermanentError } from '../domain/errors.js';
import { Limits } from '../domain/settings/limits.js';
import type { TicketRecord } from '../domain/ticket/record.js';
import type { Input, TicketState } from '../domain/ticket/state.js';
import { isMessage } from '../domain/trigger/trigger.js';
import type { Writer } from '../store/checkpoints.js';
import type { Dependencies } from './dependencies.js';

const INPUTS_AT_ONCE = 200;

export type TicketHeading = Pick<TicketRecord, 'title' | 'repository' | 'thread'> & {
  requester: string;
  /** A person asked for the work in so many words. */
  asked: boolean;
};

export interface OpenedTicket {
  heading: TicketHeading;
  state: TicketState;
  limits: Limits & { paused: boolean };
  generation: number;
  /** A stop is stored. */
  stop: boolean;
}

export interface TicketActivities {
  /** Begins a run, after which no earlier one can save. */
  openTicket(id: number): Promise<OpenedTicket>;
  /** Says whether it was saved. */
  saveTicket(state: TicketState, writer: Writer): Promise<boolean>;
  readLimits(): Promise<OpenedTicket['limits']>;
  /** The inputs after the one numbered `applied`, and the queuing for which the Ticket was last given a slot. */
  readInputs(
    ticket: number,
    applied: number,
  ): Promise<{ inputs: Input[]; last: number; more: boolean; granted: number | null }>;
  handBack(ticket: number, triggers: string[]): Promise<void>;
}

export function ticketActivities({ services }: Dependencies): TicketActivities {
  const { store } = services;
  const readLimits = async () => ({
    ...Limits.parse(await store.settings.get('executor')),
    paused: await store.status.isPaused(),
  });

  return {
    readLimits,

    async openTicket(id) {
      const generation = await store.checkpoints.supersede(id);
      const ticket = await store.tickets.find(id);
      if (!ticket) throw new PermanentError(`There is no Ticket ${id}.`);
      const { title, repository, thread, mandate, state } = ticket;
      return {
        heading: { title, repository, thread, requester: mandate.requester, asked: mandate.strength === 'explicit' },
        state,
        generation,
        limits: await readLimits(),
        stop: (await store.checkpoints.orders(id)).stop,
      };
    },

    saveTicket: (state, writer) => store.checkpoints.save(state, writer),

    async readInputs(ticket, applied) {
      const { inputs, last } = await store.subscriptions.deliveriesAfter(ticket, applied, INPUTS_AT_ONCE);
      const { granted } = await store.checkpoints.orders(ticket);
      return { inputs, last, granted, more: inputs.length === INPUTS_AT_ONCE };
    },

    async handBack(ticket, triggers) {
      await handBackMessages(services, ticket, (await store.triggers.all(triggers)).filter(isMessage));
    },
  };
}
