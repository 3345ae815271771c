import { Outage, messageOf } from '../../domain/failure.js';
import type { SetupProblem } from '../../domain/health.js';
import { SignInOutage } from '../sign-in.js';
import { begin, markStart } from './beginning.js';
import { type Connection, repositoriesOf, repositoryUnset } from './connection.js';
import { Denial, SetupRefusal } from './failure.js';

function codeOf(error: unknown): string {
  if (error instanceof SetupRefusal || error instanceof SignInOutage) return error.code;
  if (error instanceof Denial) return error.status === 403 ? 'permissionMissing' : 'refused';
  return error instanceof Outage ? 'unreachable' : 'pollFailed';
}

export function problemOf(error: unknown, repository?: string): SetupProblem {
  const isDown = error instanceof Outage && !error.retryAfterMs;
  const detail = messageOf(error) + (isDown ? ' If this lasts, check the network and GITHUB_API_URL.' : '');
  return { place: 'github', code: codeOf(error), values: repository ? { repository } : {}, detail };
}

/** Gives GitHub's time when the repository was found in order. */
async function checkRepository(connection: Connection, name: string): Promise<number> {
  const repository = await connection.open(name, { maxAgeMs: 0 });
  const { facts, agent, api } = repository;
  if (facts.archived)
    throw new SetupRefusal('repositoryArchived', `${name} is archived. Unarchive it, or name another.`);
  // For an App, these permissions say nothing of what its token may do.
  if (!connection.credentials.isApp && facts.permissions?.push === false) {
    throw new SetupRefusal(
      'permissionMissing',
      `${agent.login} cannot push to ${name}. Give that account write access.`,
    );
  }
  await begin(repository, name);
  return api.client.now();
}

/** There is a problem only if no repository works. One that fails beside others is an error of its own feed. */
export async function checkSetup(connection: Connection): Promise<SetupProblem | null> {
  const { settings, intake, secrets } = connection.needs;
  const names = repositoriesOf(await settings());
  if (names.length === 0) return problemOf(repositoryUnset());
  if (!connection.site.host || !/^https?:\/\//.test(connection.site.api)) {
    return problemOf(
      new SetupRefusal(
        'apiUrlInvalid',
        'GITHUB_API_URL is not an address. Write it as https://github.example.com/api/v3.',
      ),
    );
  }
  const results = await Promise.allSettled(names.map((name) => checkRepository(connection, name)));
  const now = results.find((result) => result.status === 'fulfilled')?.value;
  if (now === undefined) {
    const problem = problemOf((results[0] as PromiseRejectedResult).reason, names[0]);
    return { ...problem, detail: secrets.mask(problem.detail) };
  }
  // A repository that is down now must catch up from now.
  for (const name of names) await markStart(intake, name, now);
  return null;
}
