import { expect, test } from '@jest/globals';
import { addExample, REPOSITORY } from '../contracts/drivers/example.js';
import { inWorld } from '../support/world.js';
import { barriers, press, sees, visit } from './visit.js';

test(
  'a plug-in from outside gets a form in its own words, and needs no step in Setup',
  inWorld(
    async (w) => {
      addExample(w);
      await w.start();
      const page = await visit(w, '#/settings');
      await page.getByRole('link', { name: 'Shared folder' }).click();
      // GitHub has other words for a field with this key.
      expect(await page.getByLabel('Reading interval').inputValue()).toBe('0.2');
      await page.getByLabel('Closing line').fill('Yours, the agent.');
      expect(await barriers(page)).toEqual([]);
      await press(page, 'Save');
      await sees(page, 'Saved, and in force.');
      expect((await w.get('settings')).blocks['source:example'].value.config.signature).toBe('Yours, the agent.');

      await page.goto(`${w.url}/#/settings/policy`);
      expect(await page.locator('[data-key=example] textarea').first().inputValue()).toBe('ana');
      await page.goto(`${w.url}/#/sources`);
      await sees(page, REPOSITORY);
      await page.goto(`${w.url}/#/setup`);
      await sees(page, 'All set.');

      await w.stop();
      w.env.EXAMPLE_FOLDER = undefined;
      await w.start();
      await page.reload();
      await sees(page, 'All set.');
      await page.goto(`${w.url}/#/sources`);
      await sees(page, 'To take requests from Shared folder, put EXAMPLE_FOLDER and EXAMPLE_TOKEN in .env');
    },
    { start: false },
  ),
  300_000,
);
