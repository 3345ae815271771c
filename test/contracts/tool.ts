import { describe, expect, test } from '@jest/globals';
import { toOffer } from '../../src/agent/model/question.js';
import { TOOLS } from '../../src/agent/tools/list.js';
import { PermanentError } from '../../src/domain/errors.js';

/**
 * What the core needs of every plug-in that gives tools. `start()` connects it to a stand-in, and gives:
 * - `connection`, and a `repository` for which it has tools.
 * - `working`: a call as `{ name, args }`, with the `text` that its result holds.
 * - `failing`: a call that waiting cannot mend.
 * - `countEffects()`, if the working call changes anything outside: how often it has done so.
 */
export function describeTools(pluginName, start) {
  async function startCalls() {
    const started = await start();
    const { connection, repository } = started;
    const keys = new Set();
    const claims = { has: async (key) => keys.has(key), add: async (key) => !keys.has(key) && Boolean(keys.add(key)) };
    async function run({ name, args }, callKey) {
      const tool = (await connection.tools(repository)).find((each) => each.name === name);
      const context = { ticket: { id: 1, repository }, callKey, claims, signal: new AbortController().signal };
      return tool.run(tool.parameters.parse(args), context);
    }
    return { ...started, run, listOffers: async () => (await connection.tools(repository)).map(toOffer) };
  }

  describe(`the tools of ${pluginName}`, () => {
    test('have names of their own and schemas that providers take', async () => {
      const offers = await (await startCalls()).listOffers();
      const names = [...TOOLS, ...offers].map(({ name }) => name);
      expect([offers.length > 0, new Set(names).size]).toEqual([true, names.length]);
      for (const offer of offers) {
        const name = expect.stringMatching(/^[\w-]{1,64}$/);
        expect(offer).toMatchObject({ name, description: expect.any(String), parameters: { type: 'object' } });
      }
    });

    test('give a result, and are offered in the same bytes afterwards', async () => {
      const { run, working, listOffers } = await startCalls();
      const before = JSON.stringify(await listOffers());
      expect((await run(working, '1:0-0')).text).toContain(working.text);
      expect(JSON.stringify(await listOffers())).toBe(before);
    });

    test('give an error that the model reads and Temporal does not retry', async () => {
      const { run, failing } = await startCalls();
      const { text } = await run(failing, '1:0-0').catch((error) => {
        if (!(error instanceof PermanentError)) throw error;
        return { text: `Error: ${error.message}` };
      });
      expect(text).toMatch(/^Error: ./);
    });

    test('repeat no effect when a call runs again', async () => {
      const { run, working, countEffects } = await startCalls();
      const first = await run(working, '1:0-0');
      const second = await run(working, '1:0-0').catch((error) => error);
      if (!countEffects) return expect(second).toEqual(first);
      expect(countEffects()).toBe(1);
      await run(working, '1:1-0');
      expect(countEffects()).toBe(2);
    });
  });
}
