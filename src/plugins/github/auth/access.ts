// Proves that the agent can do its work in a repository, and leaves nothing behind there.
import { RetryableError, messageOf } from '../../../domain/errors.js';
import { firstBranch } from '../../../domain/ticket/name.js';
import { DeniedError, SetupError } from '../client/errors.js';
import type { GitHubClient, Repository } from '../client/github-client.js';
import { requiresSignatures } from '../forge/branches.js';

const DEADLINE_MS = 30_000;

/** Git's handshake for a push. A repository's `permissions` describe the account, and not its token. */
async function mayPush({ api, facts }: Pick<Repository, 'api' | 'facts'>): Promise<boolean> {
  const authorization = `Basic ${btoa(`x-access-token:${await api.token()}`)}`;
  const { status, body } = await fetch(`${facts.clone_url}/info/refs?service=git-receive-pack`, {
    headers: { authorization },
    signal: AbortSignal.timeout(DEADLINE_MS),
  }).catch((error: Error) => {
    throw new RetryableError(`${facts.clone_url} did not answer: ${messageOf(error.cause ?? error)}.`);
  });
  await body?.cancel();
  if (status >= 500 || status === 429) throw new RetryableError(`${facts.clone_url} answered ${status}.`);
  return status !== 401 && status !== 403;
}

/** Probes write access with an empty POST, which creates nothing. Only those who may not write get a 403. */
function mayCreate(path: string): (repository: Pick<Repository, 'api'>) => Promise<boolean> {
  return ({ api }) =>
    api.request(path, { method: 'POST', body: {} }).then(
      () => true,
      (error: unknown) => (error instanceof DeniedError ? error.status !== 403 : Promise.reject(error)),
    );
}

const PERMISSIONS = [
  { key: 'contents', name: 'Contents', action: 'push', probe: mayPush },
  { key: 'issues', name: 'Issues', action: 'comment', probe: mayCreate('issues') },
  { key: 'pull_requests', name: 'Pull requests', action: 'open pull requests', probe: mayCreate('pulls') },
];

async function requireWriteAccess({ credentials }: GitHubClient, repository: Repository): Promise<void> {
  const { facts, agent } = repository;
  const name = facts.full_name;
  if (!credentials.isApp && facts.permissions?.push === false)
    throw new SetupError('permissionMissing', `${agent.login} cannot push to ${name}. Give that account write access.`);

  const granted = await credentials.permissions?.(name);
  const missing = [];
  for (const permission of PERMISSIONS) {
    if (!(granted ? granted[permission.key] === 'write' : await permission.probe(repository))) missing.push(permission);
  }
  if (missing.length === 0) return;
  const actions = new Intl.ListFormat('en', { type: 'disjunction' }).format(missing.map(({ action }) => action));
  const names = new Intl.ListFormat('en').format(missing.map((permission) => permission.name));
  throw new SetupError(
    'permissionMissing',
    credentials.isApp
      ? `The App cannot ${actions} in ${name}. Give it write permission for ${names}, and accept that change in its installation.`
      : `The token cannot ${actions} in ${name}. Use a classic token with the repo scope. A fine-grained one needs write permission for ${names}, and does not serve an outside collaborator.`,
  );
}

/** Throws a `SetupError` that names what would stop a Ticket from delivering its work. */
export async function requireAccess(github: GitHubClient, repository: Repository): Promise<void> {
  const { archived, full_name: name } = repository.facts;
  if (archived) throw new SetupError('repositoryArchived', `${name} is archived. Unarchive it, or name another.`);
  await requireWriteAccess(github, repository);
  // GitHub itself signs an App's commits.
  const signsCommits = github.credentials.isApp || github.context.env.SUPERAGENT_SIGNING_KEY?.trim();
  if (!signsCommits && (await requiresSignatures(repository, firstBranch('example')))) {
    throw new SetupError(
      'signatureRequired',
      `${name} requires signed commits. Set SUPERAGENT_SIGNING_KEY to an SSH key that ${repository.agent.login} has as a signing key, or sign in as a GitHub App.`,
    );
  }
}
