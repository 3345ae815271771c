import { createAppAuth } from '@octokit/auth-app';
import { z } from 'zod';
import type { Secrets } from '../../../domain/text/secrets.js';
import { SignInError } from '../../../ports/sign-in.js';
import { type RequestOptions, HttpClient } from '../api/http-client.js';
import type { Credentials } from './credentials.js';
import { SetupError, unlessDenied } from '../api/errors.js';
import { Memo } from '../memo.js';
import { parse } from '../api/schemas.js';
import type { Site } from '../api/site.js';

/** A token is renewed with this share of its life left, so that a long push does not outlast it. */
const RESERVE = 0.25;
const Grant = z.object({
  token: z.string(),
  expires_at: z.string(),
  permissions: z.record(z.string(), z.string()).optional(),
});

/** A GitHub App, with a token for each account that installed it. */
export function appCredentials(env: NodeJS.ProcessEnv, site: Site, secrets: Secrets): Credentials {
  const appId = env.GITHUB_APP_ID?.trim() ?? '';
  const privateKey = env.GITHUB_APP_PRIVATE_KEY?.replaceAll('\\n', '\n').replaceAll('\r', '').trim() ?? '';
  secrets.add(privateKey);
  const appClient = new HttpClient(site.api);
  const clients = new Map<string, HttpClient>();
  const grants = new Memo<{ token: string; renewAt: number; permissions?: Record<string, string> }>();
  const ownerOf = (repository: string) => repository.replace(/\/.*/, '').toLowerCase();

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

  async function grant(repository: string) {
    const installation = await unlessDenied(
      asApp(`/repos/${repository}/installation`, z.object({ id: z.number() })),
      404,
    );
    if (!installation) {
      throw new SetupError(
        'appNotInstalled',
        `The GitHub App is not installed on ${repository}. Check the name, or install the App there.`,
      );
    }
    const { token, expires_at, permissions } = await asApp(
      `/app/installations/${installation.id}/access_tokens`,
      Grant,
      {
        method: 'POST',
      },
    );
    const lifeMs = Date.parse(expires_at) - appClient.now();
    secrets.add(token, Date.now() + lifeMs);
    return { token, permissions, renewAt: Date.now() + lifeMs * (1 - RESERVE) };
  }

  return {
    isApp: true,
    client(repository) {
      const client = clients.get(ownerOf(repository)) ?? new HttpClient(site.api);
      clients.set(ownerOf(repository), client);
      return client;
    },
    async token(repository, refused) {
      const key = repository.toLowerCase();
      const { token, renewAt } = await grants.get(key, () => grant(repository));
      if (token !== refused && Date.now() < renewAt) return token;
      grants.forget(key);
      return (await grants.get(key, () => grant(repository))).token;
    },
    // A token keeps the permissions that it was made with, so a new one is fetched.
    permissions: async (repository) =>
      (await grants.get(repository.toLowerCase(), () => grant(repository), 0)).permissions,
    // `GET /user` refuses an installation's token.
    async account(get) {
      const { slug } = await asApp('/app', z.object({ slug: z.string() }));
      const login = `${slug}[bot]`;
      // Some servers list an App's account only once it has written something.
      return (await unlessDenied(get(`/users/${encodeURIComponent(login)}`), 404)) ?? { id: 0, login, type: 'Bot' };
    },
  };
}
