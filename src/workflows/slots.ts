import { condition, continueAsNew, setCurrentDetails, setHandler } from '@temporalio/workflow';
import { store } from './activities.js';
import { isHistoryLong } from './history.js';
import { newsSignal } from './messages.js';

/** Decides which Tickets work now. It runs for ever, and remembers nothing: the queue is the Tickets' rows. */
export async function slots(): Promise<never> {
  let hasNews = true;
  setHandler(newsSignal, () => void (hasNews = true));
  while (!isHistoryLong('singleton')) {
    hasNews = false;
    const { working, queued } = await store.grantSlots();
    setCurrentDetails(`${working} working, ${queued} queued`);
    await condition(() => hasNews);
  }
  return continueAsNew<typeof slots>();
}
