import type { Secrets } from '../domain/text/secrets.js';
import type { Log } from '../ports/log.js';
import type { Conventions } from '../ports/plugin.js';

/** The configuration and services of the machine that the workspaces run on. */
export interface Host {
  stateDir: string;
  sandbox: 'required' | 'off';
  /** The host's own environment. Nothing of it is copied into a sandbox. */
  env: NodeJS.ProcessEnv;
  secrets: Secrets;
  /** The variables that hold the product's secrets, each with the program that needs it, if one does. */
  secretVariables: Map<string, string | undefined>;
  codeHosts: Conventions['codeHosts'];
  log: Log;
  /** Keeps a `host:port` that a Ticket's command was refused, for an operator to allow. */
  onRefusedHost?: (ticket: number, entry: string) => Promise<void>;
}

export const PROXY_VARIABLE = /^(https?|all|no)_proxy$/i;
