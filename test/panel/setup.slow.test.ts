import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { FIX, inWorld } from '../support/world.js';
import { barriers, press, sees, visit } from './visit.js';

const NAMES = ['REPOSITORY', 'ALLOWED', 'MODEL', 'ROUTER_MODEL'].map((name) => `SUPERAGENT_${name}`);
const env = Object.fromEntries([...NAMES, 'OPENAI_API_KEY'].map((name) => [name, undefined]));

async function fromNothing(world) {
  await world.start('paused');
  const page = await visit(world, '');
  async function answer(question, text) {
    await page.getByLabel(question).fill(text);
    await page.getByLabel(question).press('Enter');
  }

  await answer('The repository to work in', 'widgets');
  await sees(page, 'Write the repository as owner/name');
  expect(await barriers(page)).toEqual([]);
  await answer('The repository to work in', 'acme/gadgets');
  await page.locator('.notice.warn', { hasText: 'acme/gadgets' }).waitFor();
  await answer('The repository to work in', 'https://github.com/acme/widgets.git');
  await answer('may ask for work', '@OctoCat, maintainer');
  await answer('The model, as your provider names it', 'worker-model');
  await page.locator('.notice.warn', { hasText: 'OPENAI_API_KEY' }).waitFor();
  await page.getByRole('button', { name: 'Save and check' }).waitFor();

  await page.getByRole('combobox', { name: 'Provider' }).selectOption('Anthropic');
  await sees(page, 'ANTHROPIC_API_KEY=…');
  expect(await barriers(page)).toEqual([]);
  await page.getByRole('combobox', { name: 'Provider' }).selectOption('OpenAI');
  const line = await page.locator('details[open] .snippet code').innerText();
  writeFileSync(join(world.root, '.env'), line.replace('…', world.model.key));
  await world.stop();
  await sees(page, 'Reconnecting');
  await world.start();
  await sees(page, 'All set');
  await page.getByText('Reconnecting').waitFor({ state: 'detached' });

  const comment = await page.locator('.snippet code').last().innerText();
  const issue = world.github.oldIssue('reporter', `The heading is misspelt. ${world.model.script('first', FIX)}`);
  world.github.comment('octocat', issue, comment);
  const link = await page.getByRole('link', { name: /^PR #/ }).getAttribute('href');
  expect(link).toBe(world.github.pulls[0].html_url);
}

test(
  'the panel leads from nothing to a first pull request, across a restart',
  inWorld(fromNothing, { env, start: false }),
  300_000,
);

test(
  'where the API has a token, the panel asks for it',
  inWorld(
    async (world) => {
      const page = await visit(world, '#/tickets');
      await page.getByLabel('API token').fill('a-wrong-token');
      await press(page, 'Sign in');
      await sees(page, 'That token was refused.');
      await page.getByLabel('API token').fill(world.env.SUPERAGENT_API_TOKEN);
      await press(page, 'Sign in');
      await sees(page, 'No Tickets yet.');
      expect(await barriers(page)).toEqual([]);
    },
    { env: { SUPERAGENT_API_TOKEN: 'the-right-token-of-this-test' } },
  ),
);
