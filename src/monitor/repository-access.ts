import type { Services } from '../agent/services.js';
import { messageOf } from '../domain/errors.js';
import type { SetupProblem } from '../domain/operations/health.js';
import type { Forge } from '../ports/forge.js';
import { failureCode } from '../ports/sign-in.js';

type AccessServices = Pick<Services, 'workspaces' | 'secrets'>;

/** For each repository of a Forge, what keeps this host from working on it, or null. */
export async function listRepositoryProblems(
  forge: Forge,
  { workspaces, secrets }: AccessServices,
): Promise<(SetupProblem | null)[]> {
  return Promise.all(
    (await forge.repositories()).map(async (repository) => {
      try {
        await workspaces.checkAccess(await forge.remote(repository));
        return null;
      } catch (error) {
        const detail = secrets.mask(messageOf(error));
        return { place: forge.name, code: failureCode(error), values: { repository }, detail };
      }
    }),
  );
}

/**
 * Whether this host's credentials work with both the API and git. It costs a conditional request and an `ls-remote`
 * for each repository. If only some repositories fail, the host is not the cause.
 */
export async function checkRepositoryAccess(forge: Forge, services: AccessServices): Promise<SetupProblem | null> {
  const problems = await listRepositoryProblems(forge, services);
  return problems.every(Boolean) ? (problems[0] ?? null) : null;
}
