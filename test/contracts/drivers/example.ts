import { randomUUID } from 'node:crypto';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { AGENT } from '../../plugins/example/folder.js';
import { example } from '../../plugins/example/plugin.js';
import { GitRemote } from '../../support/github/git-remote.js';
import { connectPlugin } from '../driver.js';

export const REPOSITORY = 'example:team/notes';

/** Fills `folder` for the example plug-in, and acts there as its people do. */
export function driveExample(folder: string) {
  const git = new GitRemote(folder, 'team/notes', { 'pricing.md': '# Prcing\n' });
  const token = randomUUID();
  const env = { EXAMPLE_FOLDER: folder, EXAMPLE_TOKEN: token, EXAMPLE_REPOSITORY: REPOSITORY, EXAMPLE_ALLOWED: 'ana' };
  writeFileSync(join(folder, 'token'), token);
  for (const kind of ['messages', 'pulls']) writeFileSync(join(folder, `${kind}.jsonl`), '');
  const read = (kind: string) =>
    readFileSync(join(folder, `${kind}.jsonl`), 'utf8')
      .split('\n')
      .flatMap((line) => (line ? JSON.parse(line) : []));

  return {
    env,
    git,
    plugin: example,
    connect: (intake) => connectPlugin(example, { env, intake, config: { repository: REPOSITORY, pollSeconds: 0.02 } }),
    person: 'ana',
    mention: `@${AGENT}`,
    write(text) {
      const message = { id: randomUUID(), repository: REPOSITORY, number: 1, author: 'ana', text, at: new Date() };
      appendFileSync(join(folder, 'messages.jsonl'), `${JSON.stringify(message)}\n`);
    },
    posts: () => read('messages').flatMap(({ author, text }) => (author === AGENT ? text : [])),
    missingThread: `${REPOSITORY}#999`,
    goDown: () => rmSync(join(folder, 'token')),
    revokeCredentials: () => writeFileSync(join(folder, 'token'), 'another'),
    repository: REPOSITORY,
    commit: (branch) => git.commit(branch, { [`${randomUUID()}.md`]: 'A change.\n' }),
    pullText: (number) => read('pulls').findLast((pull) => pull.number === number),
  };
}

/** Gives a product that has not started yet the example plug-in, set up on a folder of its own. */
export function addExample(product) {
  const driver = driveExample(join(product.root, 'example'));
  product.bin = fileURLToPath(new URL('../../plugins/example/main.mjs', import.meta.url));
  Object.assign(product.env, driver.env);
  return driver;
}
