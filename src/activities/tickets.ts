import { followNamedPull } from '../agent/review/pull.js';
import type { Services } from '../agent/services.js';
import { PermanentError } from '../domain/errors.js';
import { Limits } from '../domain/settings/limits.js';
import type { TicketRecord } from '../domain/ticket/record.js';
import type { Input, TicketState } from '../domain/ticket/state.js';
import { isMessage, toHandedBack } from '../domain/trigger/trigger.js';
import type { Writer } from '../domain/ticket/writer.js';

const INPUTS_AT_ONCE = 200;

export type TicketInfo = Pick<TicketRecord, 'title' | 'repository' | 'thread'> & {
  requester: string;
  /** A person asked for the work. Otherwise the agent inferred it. */
  isExplicit: boolean;
  isReview: boolean;
};

export interface OpenedTicket {
  info: TicketInfo;
  state: TicketState;
  limits: Limits & { paused: boolean };
  generation: number;
  /** Someone has asked to stop the Ticket. */
  stop: boolean;
}

export function createTicketActivities(services: Pick<Services, 'addTriggers' | 'forges' | 'store'>) {
  const { store } = services;
  const readLimits = async (): Promise<OpenedTicket['limits']> => ({
    ...Limits.parse(await store.settings.get('executor')),
    paused: await store.status.isPaused(),
  });

  return {
    readLimits,

    /** Begins a run. From here on no earlier run of the Ticket can save. */
    async openTicket(id: number): Promise<OpenedTicket> {
      const generation = await store.checkpoints.supersede(id);
      const ticket = await store.tickets.find(id);
      if (!ticket) throw new PermanentError(`There is no Ticket ${id}.`);
      const { title, repository, thread, mandate, state } = ticket;
      return {
        info: {
          title,
          repository,
          thread,
          requester: mandate.requester,
          isExplicit: mandate.strength === 'explicit',
          isReview: mandate.kind === 'review',
        },
        state,
        generation,
        limits: await readLimits(),
        stop: (await store.checkpoints.readStopAndGrant(id)).stop,
      };
    },

    /** Returns whether the state was saved. */
    saveTicket: (state: TicketState, writer: Writer): Promise<boolean> => store.checkpoints.save(state, writer),

    /** The inputs after the one numbered `applied`, and the queuing for which the Ticket was last granted a slot. */
    async readInputs(
      ticket: number,
      applied: number,
    ): Promise<{ inputs: Input[]; last: number; more: boolean; granted: number | null }> {
      const { inputs, last } = await store.subscriptions.deliveriesAfter(ticket, applied, INPUTS_AT_ONCE);
      const { granted } = await store.checkpoints.readStopAndGrant(ticket);
      return { inputs, last, granted, more: inputs.length === INPUTS_AT_ONCE };
    },

    followNamedPull: async (id: number): Promise<number | undefined> =>
      followNamedPull(services, await store.tickets.get(id)),

    async handBack(ticket: number, triggers: string[]): Promise<void> {
      const messages = (await store.triggers.all(triggers)).filter(isMessage);
      await services.addTriggers(messages.map((message) => toHandedBack(message, ticket)));
    },
  };
}
