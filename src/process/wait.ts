import { setTimeout as sleep } from 'node:timers/promises';

/** The first truthy value of `probe`, or nothing once `ms` have passed. */
export async function waitFor<Value>(probe: () => Value | Promise<Value>, ms: number): Promise<Value | undefined> {
  const deadline = Date.now() + ms;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() >= deadline) return undefined;
    await sleep(50);
  }
}
