import { PermanentError } from '../../domain/errors.js';
import type { Forge, Pull } from '../../ports/forge.js';
import { BASE, type LocalRepository, type Origin } from './repository.js';

function noForge(): Promise<never> {
  return Promise.reject(new PermanentError('This is a local run: there is no Forge, and no issue or review to read.'));
}

/** A Forge whose pull requests are only branches. Nobody reviews, merges or closes them. */
export function createLocalForge(repository: LocalRepository, origin: Origin): Forge {
  const branches: string[] = [];

  async function pull(number: number): Promise<Pull> {
    const branch = branches[number - 1];
    const head = branch && (await origin.readHead(branch));
    if (!head) return noForge();
    const url = `the local branch ${branch}`;
    return { number, url, state: 'open', draft: false, branch, head, base: BASE, fork: false, changedLines: 0 };
  }

  return {
    name: 'local',
    owns: () => true,
    repositories: async () => [repository.name],
    repositoryUrl: () => '',
    pullUrl: () => '',
    threadName: (name, number) => `local:${name}#${number}`,
    remote: async (name) => ({ repository: name, url: origin.path, defaultBranch: BASE }),
    account: async () => ({ login: 'superagent', email: 'superagent@localhost' }),
    hasBranch: (_, branch) => repository.hasBranch(branch),
    isProtected: async () => false,
    pull: (_, number) => pull(number),
    findPull: async (_, branch) => (branches.includes(branch) ? pull(branches.indexOf(branch) + 1) : undefined),
    openPull: (_, { branch }) => pull(branches.push(branch)),
    updatePull: (_, number) => pull(number),
    mergeStatus: async () => ({ checksPassed: false, approvers: [] }),
    requireIssue: noForge,
    merge: noForge,
  };
}
