import { pathToFileURL } from 'node:url';
import { PermanentError } from '../../../src/domain/errors.js';
import type { Forge, Pull } from '../../../src/ports/forge.js';
import type { PluginContext } from '../../../src/ports/plugin.js';
import { AGENT, type Folder, type Records } from './folder.js';
import type { Settings } from './plugin.js';

export function createForge(folder: Folder, { settings }: PluginContext<Settings>): Forge {
  const repositoryUrl = (repository: string) => pathToFileURL(folder.gitPath(repository)).href;
  const pullUrl = (repository: string, number: number) => `${repositoryUrl(repository)}#${number}`;
  const listPulls = async (repository: string) =>
    (await folder.read('pulls')).filter((each) => each.repository === repository);

  async function loadPull(repository: string, number: number): Promise<Records['pulls']> {
    const stored = (await listPulls(repository)).findLast((each) => each.number === number);
    if (!stored) throw new PermanentError(`${repository} has no pull request #${number}.`);
    return stored;
  }

  async function toPull(pull: Records['pulls']): Promise<Pull> {
    const { repository, number, state, title, body, branch, base, draft = false } = pull;
    const head = await folder.git(repository, 'rev-parse', '--verify', `refs/heads/${branch}`);
    // A size that is not known must not pass for a small one, which may be merged unasked.
    const changedLines = Number.MAX_SAFE_INTEGER;
    const url = pullUrl(repository, number);
    return { number, url, state, title, body, draft, branch, head, base, fork: false, changedLines };
  }

  async function savePull(pull: Records['pulls']): Promise<Pull> {
    const saved = await toPull(pull);
    await folder.append('pulls', pull);
    return saved;
  }

  return {
    name: 'example',
    owns: (repository) => repository.startsWith('example:'),
    async repositories() {
      const { enabled, config } = await settings();
      return enabled && config.repository ? [config.repository] : [];
    },
    repositoryUrl,
    pullUrl,
    threadName: (repository, number) => `${repository}#${number}`,
    remote: async (repository) => ({
      repository,
      url: folder.gitPath(repository),
      defaultBranch: await folder.git(repository, 'symbolic-ref', '--short', 'HEAD'),
    }),
    account: async () => ({ login: AGENT, email: `${AGENT}@example.com` }),
    requireIssue: (repository, number) => folder.requireIssue(repository, number),
    hasBranch: async (repository, branch) => !!(await folder.git(repository, 'for-each-ref', `refs/heads/${branch}`)),
    isProtected: async () => false,
    pull: async (repository, number) => toPull(await loadPull(repository, number)),
    async findPull(repository, branch) {
      const numbers = (await listPulls(repository)).flatMap((each) => (each.branch === branch ? each.number : []));
      return numbers.length ? toPull(await loadPull(repository, Math.max(...numbers))) : undefined;
    },
    async openPull(repository, pull) {
      const number = Math.max(0, ...(await folder.listNumbers(repository))) + 1;
      return savePull({ ...pull, repository, number, state: 'open' });
    },
    async updatePull(repository, number, change) {
      return savePull({ ...(await loadPull(repository, number)), ...change });
    },
    mergeStatus: async () => ({ hasChecks: false, checksPassed: false, approvers: [] }),
    async merge(repository, number, head) {
      const stored = await loadPull(repository, number);
      if ((await toPull(stored)).head !== head) throw new PermanentError(`#${number} has moved on from ${head}.`);
      // git refuses this unless it is a fast-forward.
      await folder.git(repository, 'push', '.', `${head}:refs/heads/${stored.base}`);
      await savePull({ ...stored, state: 'merged' });
    },
  };
}
