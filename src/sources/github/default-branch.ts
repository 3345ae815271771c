import type { z } from 'zod';
import type { Trigger } from '../../domain/trigger.js';
import { checkTriggers, checksOf } from './checks.js';
import type { Repository } from './connection.js';
import { unlessDenied } from './failure.js';
import { Branch } from './shapes.js';

/** The commit that a Thread is, if it is one: `github:acme/widgets@<sha>`. */
export function commitOf(thread: string): { repository: string; sha: string } | undefined {
  const [, repository, sha] = /^github:(.+)@([\da-f]+)$/.exec(thread) ?? [];
  return repository && sha ? { repository, sha } : undefined;
}

export function branchOf({ api }: Repository, name: string): Promise<z.infer<typeof Branch> | undefined> {
  return unlessDenied(api.get(`branches/${encodeURIComponent(name)}`, Branch), 404);
}

/** The checks of the default branch's head that have failed since `start`, where those are observed. */
export async function defaultBranchFailures(repository: Repository, start: number): Promise<Trigger[]> {
  const { name, facts, config } = repository;
  const head = config.observeCi && (await branchOf(repository, facts.default_branch))?.commit.sha;
  if (!head) return [];
  const failed = (await checksOf(repository, head)).filter(
    ({ result, endedAt }) => result === 'failed' && endedAt >= start,
  );
  return checkTriggers(repository, failed, {
    thread: `github:${name}@${head}`,
    head,
    url: `${facts.html_url}/commit/${head}`,
  });
}
