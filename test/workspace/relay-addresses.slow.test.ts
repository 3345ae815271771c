import { expect, test } from '@jest/globals';
import { withRegistryAddresses } from '../../src/workspace/push/relay-addresses.js';
import { git, Site } from './site.js';
import { BRANCH, ticket } from './ticket.js';

const REGISTRY = 'http://127.0.0.2:9/npm/';
const settings = { registries: [{ url: REGISTRY, tokenVariable: 'NPM_TOKEN' }] };
const add = (name) => `echo \${npm_config_registry}${name}.tgz >> 'é lock'; git add -A; git commit -qm 'Add ${name}'`;
const readLock = (site, branch) => git(site.bare, 'show', `${branch}:é lock`).split('\n');

test('only a relay’s own origin is replaced, also inside another address', () => {
  const relays = new Map([['http://127.0.0.1:2812', 'https://a.test']]);
  const text = 'http://127.0.0.1:2812/x http://127.0.0.1:28129/x u=http%3A%2F%2F127.0.0.1%3A2812%2Fx';
  expect(withRegistryAddresses(text, relays)).toBe(
    'https://a.test/x http://127.0.0.1:28129/x u=https%3A%2F%2Fa.test%2Fx',
  );
});

test.each(['required', 'off'])('every push has the registry’s own address, sandbox %s', async (sandbox) => {
  const site = new Site({ sandbox });
  const work = await ticket(site, BRANCH, settings);
  await work.must(add('one'));
  const first = await work.publish();
  expect(first.note).toMatch(/registry’s own address/);
  expect(await work.must(`git status --porcelain; grep -c "^$npm_config_registry" 'é lock'`)).toBe('1');
  expect(await work.hasUnpushedWork()).toBe(false);

  await work.must(add('two'));
  const { head } = await work.publish();
  expect(git(site.bare, 'rev-parse', `${head}^`)).toBe(first.head);
  expect(readLock(site, BRANCH)).toEqual([`${REGISTRY}one.tgz`, `${REGISTRY}two.tgz`]);

  git(site.bare, 'update-ref', 'refs/heads/main', head);
  await work.must('git commit -q --allow-empty -m Later');
  await work.publish({ branch: 'agent/next', after: [head] });
  expect(git(site.bare, 'log', '--format=%s', 'main..agent/next')).toBe('Later');
  expect(readLock(site, 'agent/next')).toEqual(readLock(site, 'main'));
});

test('a file that is not text and holds the address is refused by name', async () => {
  const work = await ticket(new Site(), BRANCH, settings);
  await work.must(`printf '\\0' > 'é lock'; ${add('one')}`);
  await expect(work.push()).rejects.toThrow(/é lock holds the sandbox’s own address/);
});
