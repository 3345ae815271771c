import { execa } from 'execa';
import type { Secrets } from '../../../domain/text/secrets.js';
import { SignInError } from '../../../ports/sign-in.js';
import { HttpClient } from '../api/http-client.js';
import type { Credentials } from './credentials.js';
import { Memo } from '../memo.js';
import type { Site } from '../api/site.js';

interface Options {
  env: NodeJS.ProcessEnv;
  site: Site;
  secrets: Secrets;
  cli: () => Promise<string>;
}

/** A user's token: GITHUB_TOKEN, or what `<cli> auth token` prints. */
export function tokenCredentials({ env, site, secrets, cli }: Options): Credentials {
  const client = new HttpClient(site.api);
  const printed = new Memo<string>();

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
      const command = await cli();
      if (refused) printed.forget(command);
      return printed.get(command, () => runCli(command));
    },
  };
}
