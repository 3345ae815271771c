// The other tab is played by the API, which is all that a tab uses.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Secrets } from '../../src/domain/text/secrets.js';
import { stateFiles } from '../../src/process/state-dir.js';
import { openStore } from '../support/store.js';
import { until } from '../support/until.js';
import { World } from '../support/world.js';
import { barriers, press, sees, visit } from './visit.js';

let w: World;
beforeAll(async () => {
  w = await World.create();
  await w.start();
}, 300_000);
afterAll(() => w.close());

const block = async (name) => (await w.get('settings')).blocks[name].value;
const allowed = async () => (await block('policy')).sources.github.allowed.map(({ id }) => id);
const allow = (...ids) => w.configure('policy', ({ sources }) => (sources.github.allowed = ids.map((id) => ({ id }))));

test('in Setup, a person who was removed meanwhile stays removed, and two models are put to a choice', async () => {
  await allow('octocat', 'leaver');
  const page = await visit(w, '#/setup');
  await page.getByText('Who may ask', { exact: true }).click();
  const logins = page.getByLabel('may ask for work');
  await logins.fill('octocat, leaver, mine');
  await allow('octocat', 'theirs');
  await logins.press('Enter');
  await until('the merged list is shown', async () => (await logins.inputValue()) === 'octocat, theirs, mine');
  expect(await allowed()).toEqual(['octocat', 'theirs', 'mine']);

  await page.getByText('Model', { exact: true }).click();
  await page.getByLabel('The model, as').fill('my-model');
  await w.configure('executor', { model: 'router-model' });
  await page.getByLabel('The model, as').press('Enter');
  await page.getByRole('alert').getByText('router-model').waitFor();
  expect((await block('executor')).model).toBe('router-model');
  await press(page, 'Use mine');
  await until('mine is saved', async () => (await block('executor')).model === 'my-model');
});

test('in the Policy, keeping my changes does not bring back a person who was removed', async () => {
  await allow('octocat', 'leaver');
  const page = await visit(w, '#/settings/policy');
  await page.locator('[data-key=github] textarea').first().fill('octocat\nleaver\nmine');
  await allow('octocat');
  for (const button of ['Save', 'Reload and keep my changes', 'Save']) await press(page, button);
  await sees(page, 'Saved, and in force.');
  expect(await allowed()).toEqual(['octocat', 'mine']);
});

test('skills that two people edit are merged, and a text that both rewrote is put to a choice', async () => {
  const skill = (name, body) => ({ name, description: 'When to use it.', body });
  const saveSkills = async (...skills) => {
    const { config, revision } = await w.get('prompts');
    await w.ok('PUT', 'prompts', { config: { ...config, skills }, baseRevision: revision });
  };
  await saveSkills(skill('release', 'Old.'), skill('review', 'Old.'));
  const page = await visit(w, '#/instructions');
  for (const name of ['release', 'review'])
    await page.getByRole('group', { name, exact: true }).locator('textarea').last().fill('Mine.');
  await saveSkills(skill('release', 'Theirs.'), skill('review', 'Old.'), skill('triage', 'New.'));
  await press(page, 'Save');
  await press(page, 'Reload and keep my changes');
  expect(await page.getByRole('alert').innerText()).toMatch(/release[^]*Theirs\.[^]*Mine\./);
  expect(await barriers(page)).toEqual([]);
  await press(page, 'Keep theirs');
  await press(page, 'Save');
  await sees(page, 'Saved, and in force.');
  const merged = [skill('release', 'Theirs.'), skill('review', 'Mine.'), skill('triage', 'New.')];
  expect((await w.get('prompts')).config.skills).toEqual(merged);
});

test('a lesson that someone else rewrote meanwhile is shown before mine takes its place', async () => {
  const store = await openStore({ file: stateFiles(w.stateDir).database }, new Secrets());
  const { id } = await store.lessons.add({ repository: 'acme/widgets', text: 'Old.', author: 'octocat', url: w.url });
  await store.close();
  const text = async () => (await w.get('lessons')).lessons[0].text;
  const page = await visit(w, '#/lessons');
  await press(page, 'Edit');
  await page.getByLabel('The lesson').fill('Mine.');
  await w.ok('PUT', `lessons/${id}`, { text: 'Theirs.' });
  await press(page, 'Save');
  await page.getByRole('alert').getByText('Theirs.', { exact: true }).waitFor();
  expect(await text()).toBe('Theirs.');
  await press(page, 'Use mine');
  await until('mine is saved', async () => (await text()) === 'Mine.');
});
