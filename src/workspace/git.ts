import { Outage, Refusal } from '../domain/failure.js';
import type { Remote } from '../domain/remote.js';
import { runChild, type Outcome } from './child.js';
import { PROXY_VARIABLE, type Host } from './host.js';

const CERTIFICATE_VARIABLE = /^(GIT_SSL_\w+|SSL_CERT_(FILE|DIR)|CURL_CA_BUNDLE)$/;
const LASTING =
  /returned error: 4(?!08|29)\d\d|Authentication failed|could not read Username|not found|does not appear to be a git repo|certificate|dubious ownership/i;

interface Options {
  input?: string;
  signal?: AbortSignal;
  /** Lends git this remote's token, and the host's proxy and certificates. */
  remote?: Remote;
}

/** Git on the host, with no hooks and none of the operator's configuration. Never for an Executor's repository. */
export class Git {
  constructor(
    readonly host: Host,
    readonly folder: string,
  ) {}

  attempt(args: string[], { input, signal, remote }: Options = {}): Promise<Outcome> {
    return runChild('git', args, { cwd: this.folder, env: this.environment(remote), input, signal });
  }

  async run(args: string[], options?: Options): Promise<string> {
    const { ok, stdout, stderr } = await this.attempt(args, options);
    if (ok) return stdout;
    const Failure = /No space left|Disk quota/.test(stderr) ? Outage : Refusal;
    throw new Failure(`git ${args[0]} failed on the host: ${this.reason(stderr)}`);
  }

  async lines(args: string[], options?: Options): Promise<string[]> {
    return (await this.run(args, options)).split(args.includes('-z') ? '\0' : '\n').filter(Boolean);
  }

  /** The first line of an answer, or nothing where git has none. */
  async find(args: string[]): Promise<string | undefined> {
    const { ok, stdout } = await this.attempt(args);
    return (ok && stdout.split('\n')[0]) || undefined;
  }

  commit(ref: string): Promise<string | undefined> {
    return this.find(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);
  }

  reason(stderr: string): string {
    return this.host.secrets.mask(stderr).trim().slice(-2000).toWellFormed();
  }

  /** What a failed fetch or push means: waiting mends the network, and not a refused token. */
  remoteFailure(remote: Remote, stderr: string): Error {
    const message = `git could not reach ${remote.repository}: ${this.reason(stderr)}`;
    if (!LASTING.test(stderr) || /rate limit/i.test(stderr)) return new Outage(message);
    return new Refusal(
      `${message}\nCheck the repository’s address, and that the token may read and write its contents.`,
    );
  }

  environment(remote?: Remote): NodeJS.ProcessEnv {
    const { env, secrets } = this.host;
    secrets.add(remote?.token);
    const credential = Buffer.from(`x-access-token:${remote?.token}`).toString('base64');
    return {
      ...(remote
        ? Object.fromEntries(
            Object.entries(env).filter(([name]) => PROXY_VARIABLE.test(name) || CERTIFICATE_VARIABLE.test(name)),
          )
        : { GIT_CONFIG_NOSYSTEM: '1' }),
      PATH: env.PATH,
      LC_ALL: 'C',
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_TERMINAL_PROMPT: '0',
      // Or the mirror's reflog, which sandboxes can read, would hold each fetch's whole command line.
      GIT_REFLOG_ACTION: 'superagent',
      ...configVariables({
        ...NO_HOOKS,
        'credential.helper': '',
        'http.lowSpeedLimit': '1',
        'http.lowSpeedTime': '120',
        ...(remote?.token && { 'http.extraHeader': `Authorization: Basic ${credential}` }),
      }),
    };
  }
}

export const NO_HOOKS = { 'core.hooksPath': '/dev/null', 'core.fsmonitor': 'false' };

/** Configuration as variables, which unlike arguments no process list shows. */
export function configVariables(config: Record<string, string>): Record<string, string> {
  const entries = Object.entries(config);
  return Object.fromEntries([
    ['GIT_CONFIG_COUNT', String(entries.length)],
    ...entries.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  ]) as Record<string, string>;
}
