import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { proxyFor } from '../../domain/network/outbound.js';
import type { Remote } from '../../ports/remote.js';
import { runChild, type ChildOptions, type ChildResult } from '../child.js';
import { withTempFolder } from '../folders.js';
import type { Host } from '../host.js';
import { hasCustomAuthorities, hostTrust } from '../network/authorities.js';
import { localFailure, remoteFailure } from './errors.js';

export interface GitOptions extends Pick<ChildOptions, 'input' | 'signal' | 'timeoutMs'> {
  /** Gives git this remote's token, and the host's proxy and certificate authorities. */
  remote?: Remote;
  variables?: NodeJS.ProcessEnv;
}

/** Git on the host, with no hooks and none of the operator's configuration. Never for an Executor's repository. */
export class Git {
  constructor(
    readonly host: Host,
    readonly folder: string,
  ) {}

  async attempt(args: string[], { remote, variables, ...options }: GitOptions = {}): Promise<ChildResult> {
    const env = { ...this.environment(remote), ...variables };
    const run = (more = {}) => runChild('git', args, { ...options, cwd: this.folder, env: { ...env, ...more } });
    if (!remote || !hasCustomAuthorities(this.host.env)) return run();
    // Git's CA file replaces the system's, whereas Node's adds to it, so git gets one file with all of them.
    return withTempFolder(async (folder) => {
      const file = join(folder, 'authorities.pem');
      await writeFile(file, hostTrust(this.host.env).pem);
      return run({ GIT_SSL_CAINFO: file, GIT_PROXY_SSL_CAINFO: file });
    });
  }

  async run(args: string[], options?: GitOptions): Promise<string> {
    const { ok, stdout, stderr } = await this.attempt(args, options);
    if (ok) return stdout;
    throw localFailure(`git ${args[0]} failed on the host: ${this.reason(stderr)}`);
  }

  async lines(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).split(args.includes('-z') ? '\0' : '\n').filter(Boolean);
  }

  /** The first line of git's output, or undefined if git fails or prints nothing. */
  async find(args: string[]): Promise<string | undefined> {
    const { ok, stdout } = await this.attempt(args);
    return (ok && stdout.split('\n')[0]) || undefined;
  }

  commit(ref: string): Promise<string | undefined> {
    return this.find(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);
  }

  async isAncestor(ancestor: string, commit: string): Promise<boolean> {
    return (await this.attempt(['merge-base', '--is-ancestor', ancestor, commit])).ok;
  }

  /** The end of git's error output, with secrets masked. */
  reason(stderr: string): string {
    return this.host.secrets.mask(stderr).trim().slice(-2000).toWellFormed();
  }

  remoteFailure(remote: Remote, stderr: string): Error {
    return remoteFailure(remote.repository, this.reason(stderr));
  }

  environment(remote?: Remote): NodeJS.ProcessEnv {
    const { env, secrets } = this.host;
    secrets.add(remote?.token);
    const credential = Buffer.from(`x-access-token:${remote?.token}`).toString('base64');
    // Git gets no proxy variable, since it reads them by rules of its own.
    const proxy = remote && proxyFor(remote.url, env);
    return {
      ...(remote
        ? Object.fromEntries(Object.entries(env).filter(([name]) => name.startsWith('GIT_SSL_')))
        : { GIT_CONFIG_NOSYSTEM: '1' }),
      PATH: env.PATH,
      LC_ALL: 'C',
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_TERMINAL_PROMPT: '0',
      // Without this the mirror's reflog, which sandboxes can read, would hold each fetch's command line.
      GIT_REFLOG_ACTION: 'superagent',
      ...configVariables({
        ...NO_HOOKS,
        'credential.helper': '',
        'http.lowSpeedLimit': '1',
        'http.lowSpeedTime': '120',
        ...(proxy && { 'http.proxy': proxy.replace(/^socks5:/, 'socks5h:') }),
        ...(env.NODE_TLS_REJECT_UNAUTHORIZED === '0' && { 'http.sslVerify': 'false' }),
        ...(remote?.token && { 'http.extraHeader': `Authorization: Basic ${credential}` }),
      }),
    };
  }
}

export const NO_HOOKS = { 'core.hooksPath': '/dev/null', 'core.fsmonitor': 'false' };

/** Configuration as variables, which unlike arguments no process list shows. */
export function configVariables(config: Record<string, string>): Record<string, string> {
  const entries = Object.entries(config);
  const variables: Record<string, string> = { GIT_CONFIG_COUNT: String(entries.length) };
  for (const [index, [key, value]] of entries.entries()) {
    variables[`GIT_CONFIG_KEY_${index}`] = key;
    variables[`GIT_CONFIG_VALUE_${index}`] = value;
  }
  return variables;
}
