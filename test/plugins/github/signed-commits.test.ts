import { expect, test } from '@jest/globals';
import { PermanentError } from '../../../src/domain/errors.js';
import { REPOSITORY } from '../../support/github/github.js';
import { agentOn, envOf, signal, standIn } from './rig.js';

test('only an App asks GitHub to sign, and a server that lacks the routes is no outage', async () => {
  const github = await standIn();
  expect((await agentOn(envOf(github)).forge.remote(REPOSITORY)).signCommit).toBeUndefined();
  const app = agentOn({ GITHUB_API_URL: github.apiUrl, ...github.installApp() });
  const { signCommit } = await app.forge.remote(REPOSITORY);
  const draft = { message: 'Fix', tree: 'a'.repeat(40), parents: [], baseTree: undefined, changes: [] };
  const error = await signCommit(draft, signal()).catch((thrown) => thrown);
  expect([error instanceof PermanentError, error.message]).toEqual([
    true,
    expect.stringMatching(/404 .*POST .*git\/commits/),
  ]);
});
