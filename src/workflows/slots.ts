import {
  condition,
  continueAsNew,
  getExternalWorkflowHandle,
  isCancellation,
  setCurrentDetails,
  setHandler,
} from '@temporalio/workflow';
import { grant, released, requested, type SlotRequest, type Slots } from '../domain/slots.js';
import { insist, store } from './activities.js';
import { isHistoryLong } from './history.js';
import { releaseSlotSignal, requestSlotSignal, settingsSignal, slotSignal, ticketWorkflowId } from './messages.js';

/** Hosts come and go without a signal. */
const LOOK_FOR_HOSTS = '10s';

async function offer({ ticket, key }: SlotRequest): Promise<boolean> {
  try {
    await getExternalWorkflowHandle(ticketWorkflowId(ticket)).signal(slotSignal, key);
    return true;
  } catch (error) {
    if (isCancellation(error)) throw error;
    return false;
  }
}

/** Decides which Tickets work now. It runs for ever. */
export async function slots(state: Slots = { queue: [], holders: [] }): Promise<never> {
  let changed = true;
  const change = (next: Slots) => {
    state = next;
    changed = true;
  };
  setHandler(requestSlotSignal, (request) => {
    if (typeof request?.ticket === 'number') change(requested(state, request));
  });
  setHandler(releaseSlotSignal, (ticket) => change(released(state, ticket)));
  setHandler(settingsSignal, () => change(state));
  void insist('Stop Tickets that were terminated')
    .stopTerminatedTickets()
    .catch(() => {});

  while (!isHistoryLong('standing')) {
    changed = false;
    const capacity = state.queue.length ? await store.readCapacity() : undefined;
    for (let next; capacity && (next = grant(state, capacity));) {
      state = next.slots;
      if (!(await offer(next.to))) change(released(state, next.to.ticket));
    }
    setCurrentDetails(`${state.holders.length} working, ${state.queue.length} queued`);
    await (capacity?.takesNew === false ? condition(() => changed, LOOK_FOR_HOSTS) : condition(() => changed));
  }
  return continueAsNew<typeof slots>(state);
}
