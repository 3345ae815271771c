import { RetryableError, messageOf } from '../../../domain/errors.js';
import type { SetupProblem } from '../../../domain/operations/health.js';
import { SignInError } from '../../../ports/sign-in.js';
import { requireAccess } from './access.js';
import { begin, markStart } from '../intake/start-time.js';
import { type Connection, repositoriesOf, repositoryUnset } from '../api/github-client.js';
import { Denial, SetupError } from '../api/errors.js';

function codeOf(error: unknown): string {
  if (error instanceof SetupError || error instanceof SignInError) return error.code;
  if (error instanceof Denial) return error.status === 403 ? 'permissionMissing' : 'refused';
  return error instanceof RetryableError ? 'unreachable' : 'pollFailed';
}

export function problemOf(error: unknown, repository?: string): SetupProblem {
  const isDown = error instanceof RetryableError && !error.retryAfterMs;
  const detail = messageOf(error) + (isDown ? ' If this lasts, check the network and GITHUB_API_URL.' : '');
  return { place: 'github', code: codeOf(error), values: repository ? { repository } : {}, detail };
}

/** Gives GitHub's time when the repository was found in order. */
async function checkRepository(connection: Connection, name: string): Promise<number> {
  const repository = await connection.openConfigured(name, { maxAgeMs: 0 });
  await requireAccess(connection, repository);
  await begin(repository);
  return repository.api.client.now();
}

/** Unless `everyFeed` is asked for, a repository that fails beside others that work is only an error of its own feed. */
export async function checkSetup(connection: Connection, everyFeed = false): Promise<SetupProblem | null> {
  const { settings, intake, secrets } = connection.needs;
  const names = repositoriesOf(await settings());
  if (names.length === 0) return problemOf(repositoryUnset());
  if (!connection.site.host || !/^https?:\/\//.test(connection.site.api)) {
    return problemOf(
      new SetupError(
        'apiUrlInvalid',
        'GITHUB_API_URL is not an address. Write it as https://github.example.com/api/v3.',
      ),
    );
  }
  const results = await Promise.allSettled(names.map((name) => checkRepository(connection, name)));
  const now = results.find((result) => result.status === 'fulfilled')?.value;
  const failed = names.flatMap((name, index) => {
    const result = results[index];
    return result?.status === 'rejected' ? { name, problem: problemOf(result.reason, name) } : [];
  });
  // A repository that is down now must catch up from now.
  if (now !== undefined) for (const { name } of failed) await markStart(intake, name, now);
  const problem = everyFeed || now === undefined ? failed[0]?.problem : undefined;
  return problem ? { ...problem, detail: secrets.mask(problem.detail) } : null;
}
