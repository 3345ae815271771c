import { execa } from 'execa';
import { LRUCache } from 'lru-cache';
import { SignInError } from '../../../ports/sign-in.js';
import { CACHE_OPTIONS } from '../client/cache.js';
import { HttpClient } from '../client/http-client.js';
import type { Site } from '../client/site.js';
import type { Credentials, CredentialsContext } from './credentials.js';

/** A user's token: GITHUB_TOKEN, or what `<cli> auth token` prints. */
export function tokenCredentials({ env, secrets, settings }: CredentialsContext, site: Site): Credentials {
  const client = new HttpClient(site.api);
  const printed = new LRUCache<string, string>({ ...CACHE_OPTIONS, fetchMethod: runCli });

  function validate(token: string): string {
    secrets.add(token);
    if (/^[!-~]+$/.test(token)) return token;
    throw new SignInError(
      'tokenRefused',
      'The GitHub token holds a space or a character that no token has. Copy it again.',
    );
  }

  async function runCli(command: string): Promise<string> {
    // GH_HOST keeps one site's token from being sent to another.
    const options = { env: { ...env, GH_HOST: site.host }, stdin: 'ignore', timeout: 15_000, reject: false } as const;
    const result = command ? await execa(command, ['auth', 'token'], options) : undefined;
    if (result && !result.failed && result.stdout.trim()) return validate(result.stdout.trim());
    throw new SignInError(
      'tokenMissing',
      `GITHUB_TOKEN is not set, and \`${command} auth token\` printed no token. Set GITHUB_TOKEN, sign in with \`${command || 'gh'} auth login\`, or set GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY.`,
    );
  }

  return {
    isApp: false,
    client: () => client,
    account: (get) => get('/user'),
    async token(_repository, refused) {
      const given = env.GITHUB_TOKEN?.trim();
      if (given) return validate(given);
      return printed.forceFetch((await settings()).config.cli, { forceRefresh: Boolean(refused) });
    },
  };
}
