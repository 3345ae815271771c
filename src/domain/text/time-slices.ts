/** One thread serves every Ticket, the API and the heartbeats, so long computations yield between their parts. */
import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 10;

let sliceStart = 0;
let nextSlice: Promise<void> | undefined;

/** Runs `work`, after the event loop has had a turn if the present slice is used up. Callers share one slice. */
export async function inSlice<Result>(work: () => Result): Promise<Awaited<Result>> {
  while (performance.now() - sliceStart > SLICE_MS) {
    await (nextSlice ??= setImmediate().then(() => {
      [sliceStart, nextSlice] = [performance.now(), undefined];
    }));
  }
  return await work();
}

/** As `items.flatMap(work)`, however many the items are. */
export async function flatMapInSlices<Item, Result>(
  items: Item[],
  work: (item: Item) => Result | Result[],
): Promise<Result[]> {
  const results: (Result | Result[])[] = [];
  for (const item of items) results.push(await inSlice(() => work(item)));
  return results.flatMap((result) => result);
}
