import type { z } from 'zod';
import type { Repository } from './api/github-client.js';
import { unlessDenied } from './api/errors.js';
import { Branch } from './api/schemas.js';

/** The commit that a Thread is, if it is one: `github:acme/widgets@<sha>`. */
export function parseCommitThread(thread: string): { repository: string; sha: string } | undefined {
  const [, repository, sha] = /^github:(.+)@([\da-f]+)$/.exec(thread) ?? [];
  return repository && sha ? { repository, sha } : undefined;
}

export function readBranch({ api }: Repository, name: string): Promise<z.infer<typeof Branch> | undefined> {
  return unlessDenied(api.get(`branches/${encodeURIComponent(name)}`, Branch), 404);
}
