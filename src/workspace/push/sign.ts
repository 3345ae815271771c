import { PermanentError } from '../../domain/errors.js';
import type { FileChange, Remote } from '../../ports/remote.js';
import type { WorkspaceSpec } from '../../ports/workspace.js';
import type { Git } from '../git/git.js';
import { readContents, listObjects } from '../git/objects.js';
import type { CommitRange } from './content.js';
import {
  copyCommits,
  unpublishedRevisions,
  unpublishedCommits,
  writeCommit,
  type Commit,
  type Copies,
} from './rewrite.js';
import { withSigningKey } from './signing-key.js';

/** A Forge signs only what goes through its API, which counts each call and is handed each file whole. */
const MOST_COMMITS = 50;
const MOST_MIB = 25;
const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

interface Signing {
  git: Git;
  remote: Remote;
  range: CommitRange;
  agent: WorkspaceSpec['author'];
  signal: AbortSignal;
}

/** Signs the unpublished commits: through the Forge if it can sign, else with the operator's key if one is set. */
export async function signCommits(signing: Signing): Promise<{ copies: Copies; whyUnsigned?: string }> {
  const { git, remote } = signing;
  if (!remote.signCommit) {
    const copies = await withSigningKey(git.host, git.folder, (keyFile) => signWithKey(signing, keyFile));
    return copies ? { copies } : { copies: new Map(), whyUnsigned: 'The operator has not set SUPERAGENT_SIGNING_KEY.' };
  }
  try {
    return { copies: await signAtForge(signing, remote.signCommit) };
  } catch (error) {
    if (!(error instanceof PermanentError)) throw error;
    // Most repositories take unsigned commits, and one that does not will say so.
    git.host.log.warn({ repository: remote.repository }, `Pushing commits unsigned. ${error.message}`);
    return { copies: new Map(), whyUnsigned: error.message };
  }
}

/** A signature counts only if its key is the committer's. */
async function signWithKey({ git, range, agent }: Signing, keyFile: string): Promise<Copies> {
  return copyCommits(await unpublishedCommits(git, range), (commit, parents) => {
    const committer = { name: agent.login, email: agent.email, date: commit.committer.date };
    return writeCommit(git, { ...commit, parents, committer }, keyFile);
  });
}

async function signAtForge(signing: Signing, signCommit: NonNullable<Remote['signCommit']>): Promise<Copies> {
  const { git, remote, range, agent, signal } = signing;
  const commits = await unpublishedCommits(git, range);
  const files = (await listObjects(git, unpublishedRevisions(range), signal)).filter(({ type }) => type === 'blob');
  if (commits.length > MOST_COMMITS || files.reduce((sum, { size }) => sum + size, 0) > MOST_MIB * 2 ** 20)
    throw new PermanentError(
      `At most ${MOST_COMMITS} commits and ${MOST_MIB} MiB are signed in one push. Publish in parts.`,
    );
  const contents = new Map<string | null, Buffer>();
  for await (const [{ id }, content] of readContents(git, files, signal)) contents.set(id, content);

  const copies = await copyCommits(commits, async (commit, parents) => {
    const baseTree = commit.parents[0] && (await git.find(['rev-parse', `${commit.parents[0]}^{tree}`]));
    const changed = await listChanges(git, baseTree ?? EMPTY_TREE, commit.tree);
    const changes = changed.map((change) => ({ ...change, content: contents.get(change.id) }));
    const message = messageWithAuthor(commit, agent.email);
    return signCommit({ message, tree: commit.tree, parents, baseTree, changes }, signal);
  });
  const head = copies.get(range.head);
  if (!head) return copies;
  const options = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc'];
  const { ok, stderr } = await git.attempt(['fetch', ...options, '--', remote.url, head], { remote, signal });
  if (ok) return copies;
  throw /not our ref|unadvertised object/.test(stderr)
    ? new PermanentError(`${remote.repository} does not hand out the commits that it signed.`)
    : git.remoteFailure(remote, stderr);
}

/** The Forge makes the agent the author of all that it signs, so another author is kept in the message. */
function messageWithAuthor({ message, author }: Commit, agentEmail: string): string {
  if (author.email === agentEmail) return message;
  return `${message.trimEnd()}\n\nCo-authored-by: ${author.name} <${author.email}>\n`;
}

async function listChanges(git: Git, from: string, to: string): Promise<FileChange[]> {
  const raw = await git.run(['diff-tree', '-r', '-z', '--no-renames', from, to]);
  return [...raw.matchAll(/:(\d+) (\d+) \w+ (\w+) (\w)\0([^\0]+)\0/g)].map(
    ([, oldMode = '', mode = '', id = '', status, path = '']) =>
      status === 'D' ? { path, mode: oldMode, id: null } : { path, mode, id },
  );
}
