// A plug-in from outside `src`, added by one entry in the list, in the built product beside a configured GitHub.
import { expect, test } from '@jest/globals';
import { addExample, REPOSITORY } from '../contracts/drivers/example.js';
import { until } from '../support/until.js';
import { FIX, inWorld } from '../support/world.js';

test(
  'doctor checks a plug-in once its variables are set, and masks its secret',
  inWorld(
    async (w) => {
      const { env } = addExample(w);
      async function finding(changes) {
        Object.assign(w.env, env, changes);
        const { stdout } = await w.cli('doctor', '--json');
        return JSON.parse(stdout).findings.find(({ part }) => part === 'example');
      }
      const off = 'Not used. EXAMPLE_FOLDER and EXAMPLE_TOKEN turn it on.';
      expect(await finding({ EXAMPLE_FOLDER: undefined })).toMatchObject({ ok: true, detail: off });
      expect(await finding({})).toMatchObject({ ok: true, detail: 'The folder holds 0 messages.' });
      const refused = await finding({ EXAMPLE_TOKEN: 'a-mistyped-credential' });
      expect(refused).toMatchObject({ ok: false, detail: expect.stringContaining('is wrong. Set EXAMPLE_TOKEN.') });
      expect(refused.detail).not.toContain('a-mistyped-credential');
    },
    { start: false },
  ),
);

test(
  'a plug-in gets its settings, Policy section and health, and a mention there becomes a pull request on its Forge',
  inWorld(
    async (w) => {
      const example = addExample(w);
      await w.start();
      const { blocks } = await w.get('settings');
      expect(blocks['source:example'].value).toMatchObject({ enabled: true, config: { repository: REPOSITORY } });
      expect(blocks.policy.value.sources.example).toMatchObject({ allowed: [{ id: 'ana' }], admission: { notes: {} } });
      await w.configure('source:example', ({ config }) => (config.signature = 'Yours, the agent.'));

      example.write(`${example.mention} please take this on ${w.model.script('notes', FIX)}`);
      const [post] = await until('the agent answers', () => example.posts().length > 0 && example.posts(), 60);
      const [ticket] = await w.tickets();
      expect(ticket).toMatchObject({ repository: REPOSITORY, thread: `${REPOSITORY}#1`, pulls: [{ number: 2 }] });
      const { branch, url } = ticket.pulls[0];
      expect(example.pullText(2)).toMatchObject({ branch, base: 'main', state: 'open', title: 'Fix the pricing typo' });
      expect(example.git.read(branch, 'pricing.md')).toBe('# Pricing\n');
      expect(post).toBe(`Fixed the typo.\n\n${url}\n\nYours, the agent.`);
      expect(w.github.git.branches()).toEqual(['main']);

      const { pull } = await w.delivered('widgets');
      expect(w.github.pulls).toEqual([pull]);
      expect(example.git.branches()).toEqual([branch, 'main']);
      const running = { state: 'running' };
      expect((await w.get('state')).health).toMatchObject({ example: running, github: running });

      example.revokeCredentials();
      const readHealth = async () => (await w.get('state')).health.example;
      await until('health shows the refusal', async () => (await readHealth()).state === 'error');
      expect((await readHealth()).detail).toContain('is wrong. Set EXAMPLE_TOKEN.');
      expect(JSON.stringify(await w.get('state')) + w.log).not.toContain(example.env.EXAMPLE_TOKEN);
    },
    { start: false },
  ),
);
