import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { PermanentError } from '../../../domain/errors.js';
import type { CommitDraft, FileChange } from '../../../ports/remote.js';
import type { RepositoryApi } from '../client/repository-api.js';

const Stored = z.object({ sha: z.string().regex(/^[\da-f]{40}$/) });
const StoredCommit = Stored.extend({ verification: z.object({ verified: z.boolean() }).nullish() });

const SUBMODULE = '160000';
/** Text travels with its tree, up to this much, since GitHub limits how many calls may make something. */
const INLINE_BYTES = 2_000_000;

async function storeTree(api: RepositoryApi, baseTree: string | undefined, changes: FileChange[]): Promise<string> {
  const tree = [];
  let room = INLINE_BYTES;
  for (const { path, mode, id, content } of changes) {
    const entry = { path, mode, type: mode === SUBMODULE ? 'commit' : 'blob' };
    if (content?.length && content.length <= room && isUtf8(content) && !content.includes(0)) {
      room -= content.length;
      tree.push({ ...entry, content: content.toString() });
    } else {
      if (content)
        await api.write('POST', 'git/blobs', { content: content.toString('base64'), encoding: 'base64' }, Stored);
      tree.push({ ...entry, sha: id });
    }
  }
  return (await api.write('POST', 'git/trees', { base_tree: baseTree, tree }, Stored)).sha;
}

/** GitHub signs a commit that an App makes through the API, as long as it names no author and no committer. */
export async function signCommit(api: RepositoryApi, draft: CommitDraft): Promise<string> {
  const { message, tree, parents, baseTree, changes } = draft;
  if (changes.length > 0 && (await storeTree(api, baseTree, changes)) !== tree)
    throw new PermanentError('GitHub’s API did not store the same files as the commit has.');
  const { sha, verification } = await api.write('POST', 'git/commits', { message, tree, parents }, StoredCommit);
  if (!verification?.verified) throw new PermanentError('This GitHub does not sign the commits of an App.');
  return sha;
}
