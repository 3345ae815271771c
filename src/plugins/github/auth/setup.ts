import { RetryableError, messageOf } from '../../../domain/errors.js';
import type { SetupProblem } from '../../../domain/operations/health.js';
import { SignInError } from '../../../ports/sign-in.js';
import { DeniedError, SetupError } from '../client/errors.js';
import { type GitHubClient, configuredRepositories, repositoryUnset } from '../client/github-client.js';
import { initRepository, ensureStartTime } from '../intake/start-time.js';
import { requireAccess } from './access.js';

function problemCode(error: unknown): string {
  if (error instanceof SetupError || error instanceof SignInError) return error.code;
  if (error instanceof DeniedError) return error.status === 403 ? 'permissionMissing' : 'refused';
  return error instanceof RetryableError ? 'unreachable' : 'pollFailed';
}

export function toSetupProblem(error: unknown, repository?: string): SetupProblem {
  const isDown = error instanceof RetryableError && !error.retryAfterMs;
  const detail = messageOf(error) + (isDown ? ' If this lasts, check the network and GITHUB_API_URL.' : '');
  return { place: 'github', code: problemCode(error), values: repository ? { repository } : {}, detail };
}

/** Checks one repository, and returns the time by GitHub's clock. */
async function checkRepository(github: GitHubClient, name: string): Promise<number> {
  const repository = await github.openConfigured(name, { maxAgeMs: 0 });
  await requireAccess(github, repository);
  await initRepository(repository);
  return repository.api.client.now();
}

/** Unless `everyFeed` is asked for, a repository that fails beside others that work is only an error of its own feed. */
export async function checkSetup(github: GitHubClient, everyFeed = false): Promise<SetupProblem | null> {
  const { settings, intake, secrets } = github.context;
  const names = configuredRepositories(await settings());
  if (names.length === 0) return toSetupProblem(repositoryUnset());
  if (!github.site.host || !/^https?:\/\//.test(github.site.api)) {
    const cure = 'Write it as https://github.example.com/api/v3.';
    return toSetupProblem(new SetupError('apiUrlInvalid', `GITHUB_API_URL is not an address. ${cure}`));
  }
  const results = await Promise.allSettled(names.map((name) => checkRepository(github, name)));
  const now = results.find((result) => result.status === 'fulfilled')?.value;
  const failed = names.flatMap((name, index) => {
    const result = results[index];
    return result?.status === 'rejected' ? { name, problem: toSetupProblem(result.reason, name) } : [];
  });
  // A failed repository gets its start time too, so that it later catches up on what is written from now on.
  if (now !== undefined) for (const { name } of failed) await ensureStartTime(intake, name, now);
  const problem = everyFeed || now === undefined ? failed[0]?.problem : undefined;
  return problem ? { ...problem, detail: secrets.mask(problem.detail) } : null;
}
