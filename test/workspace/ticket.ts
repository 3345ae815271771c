import { expect } from '@jest/globals';
import { PermanentError } from '../../src/domain/errors.js';
import { never } from './site.js';

export const BRANCH = 'agent/task-1';
export const commit = (file, text = file) =>
  `mkdir -p $(dirname ${file}); echo ${text} >> ${file}; git add -A; git commit -qm 'Add ${file}'`;

/** A prepared Ticket that remembers its pushes, as the workflow does. */
export async function ticket(site, branch = BRANCH, settings = {}) {
  const workspace = await site.prepared(settings, 1, { branch });
  const pushed = [];
  const push = (more = {}) =>
    workspace.push({ remote: site.remote, branch, base: site.remote.defaultBranch, pushed, ...more }, never);
  const publish = async (more) => {
    const result = await push(more);
    pushed.push(result.head);
    return result;
  };
  /** Runs the command that a refusal names. */
  const obey = async (refused, reason) => {
    const error = await refused.catch((thrown) => thrown);
    expect([error instanceof PermanentError, error.message]).toEqual([true, expect.stringMatching(reason)]);
    await workspace.must(/`(git [^`]+)`/.exec(error.message)[1]);
  };
  return { ...workspace, push, publish, obey };
}
