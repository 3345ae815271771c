import { messageOf } from '../../src/domain/errors.js';
import { waitFor } from '../../src/process/wait.js';

type Truthy<Value> = Exclude<Value, false | 0 | '' | null | undefined>;

/** The first truthy value of `probe`, which may throw meanwhile. Fails naming what never happened. */
export async function until<Value>(what: string, probe: () => Value | Promise<Value>, seconds = 30) {
  let last = '';
  const attempt = async () => {
    try {
      return await probe();
    } catch (error) {
      last = ` (last error: ${messageOf(error)})`;
      return undefined;
    }
  };
  const value = await waitFor(attempt, seconds * 1000);
  if (!value) throw new Error(`not within ${seconds} s: ${what}${last}`);
  return value as Truthy<Value>;
}
