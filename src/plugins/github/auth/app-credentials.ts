import { createAppAuth } from '@octokit/auth-app';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { SignInError } from '../../../ports/sign-in.js';
import { CACHE_OPTIONS } from '../client/cache.js';
import { SetupError, unlessDenied } from '../client/errors.js';
import { type RequestOptions, HttpClient } from '../client/http-client.js';
import { parse } from '../client/schemas.js';
import type { Site } from '../client/site.js';
import type { Credentials, CredentialsContext } from './credentials.js';

/** A token is renewed with this share of its life left, so that a long push does not outlast it. */
const RESERVE = 0.25;
const Grant = z.object({
  token: z.string(),
  expires_at: z.string(),
  permissions: z.record(z.string(), z.string()).optional(),
});

/** A GitHub App, with a token for each account that installed it. */
export function appCredentials({ env, secrets }: CredentialsContext, site: Site): Credentials {
  const appId = env.GITHUB_APP_ID?.trim() ?? '';
  const privateKey = env.GITHUB_APP_PRIVATE_KEY?.replaceAll('\\n', '\n').replaceAll('\r', '').trim() ?? '';
  secrets.add(privateKey);
  const appClient = new HttpClient(site.api);
  const clients = new LRUCache<string, HttpClient>({ ...CACHE_OPTIONS, memoMethod: () => new HttpClient(site.api) });
  // The cache of @octokit/auth-app ignores `expires_at`, and hands out a token until its last minute.
  const grants = new LRUCache<string, z.infer<typeof Grant>, string>({
    ...CACHE_OPTIONS,
    async fetchMethod(_key, _stale, { context: repository, options }) {
      const path = `/app/installations/${await findInstallation(repository)}/access_tokens`;
      const grant = await asApp(path, Grant, { method: 'POST' });
      const lifeMs = Date.parse(grant.expires_at) - appClient.now();
      secrets.add(grant.token, Date.now() + lifeMs);
      options.ttl = Math.max(1, lifeMs * (1 - RESERVE) || 0);
      return grant;
    },
  });
  const getGrant = (repository: string, forceRefresh = false) =>
    grants.forceFetch(repository.toLowerCase(), { context: repository, forceRefresh });

  async function sign(): Promise<string> {
    try {
      const timeDifference = Math.round((appClient.now() - Date.now()) / 1000);
      return (await createAppAuth({ appId, privateKey, timeDifference })({ type: 'app' })).token;
    } catch {
      throw new SignInError(
        'appKeyInvalid',
        'The GitHub App cannot sign in. Set GITHUB_APP_ID to its id, and GITHUB_APP_PRIVATE_KEY to the whole text of its .pem file.',
      );
    }
  }

  async function asApp<T>(path: string, shape: z.ZodType<T>, call?: RequestOptions): Promise<T> {
    return parse(shape, (await appClient.request(path, await sign(), call)).data, path);
  }

  async function findInstallation(repository: string): Promise<number> {
    const found = await unlessDenied(asApp(`/repos/${repository}/installation`, z.object({ id: z.number() })), 404);
    if (found) return found.id;
    const cure = 'Check the name, or install the App there.';
    throw new SetupError('appNotInstalled', `The GitHub App is not installed on ${repository}. ${cure}`);
  }

  return {
    isApp: true,
    client: (repository) => clients.memo(repository.replace(/\/.*/, '').toLowerCase()),
    async token(repository, refused) {
      const { token } = await getGrant(repository);
      return token === refused ? (await getGrant(repository, true)).token : token;
    },
    // A token keeps the permissions that it was made with, so a new one is fetched.
    permissions: async (repository) => (await getGrant(repository, true)).permissions,
    // `GET /user` refuses an installation's token.
    async account(get) {
      const { slug } = await asApp('/app', z.object({ slug: z.string() }));
      const login = `${slug}[bot]`;
      // Some servers list an App's account only once it has written something.
      return (await unlessDenied(get(`/users/${encodeURIComponent(login)}`), 404)) ?? { id: 0, login, type: 'Bot' };
    },
  };
}
