import { dirname } from 'node:path';
import { listBlockedPrograms } from '../../domain/executor/blocked-commands.js';
import type { WorkspaceSpec } from '../../ports/workspace.js';
import type { TicketFolder } from '../environment/ticket-folder.js';

const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/** Nobody is there to page, edit or answer. */
const NON_INTERACTIVE = {
  CI: '1',
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  EDITOR: 'true',
  VISUAL: 'true',
  GIT_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  DEBIAN_FRONTEND: 'noninteractive',
  PIP_NO_INPUT: '1',
  npm_config_update_notifier: 'false',
};

/** Chromium's own sandbox needs a user namespace, and it would not start. The Ticket's sandbox still holds it. */
const NO_INNER_SANDBOX = { CHROME_EXTRA_FLAGS: '--no-sandbox', ELECTRON_DISABLE_SANDBOX: '1' };

/** The variables that both the operator's `prepare` and the Executor's commands get. */
export function ticketVariables(spec: WorkspaceSpec, directory: string): Record<string, string> {
  return {
    ...spec.variables,
    DSH_SUPERAGENT_DIR: directory,
    DSH_SUPERAGENT_NAME: spec.name,
    DSH_SUPERAGENT_TICKET: String(spec.ticket),
    DSH_SUPERAGENT_BLOCKED_COMMANDS: listBlockedPrograms(spec.settings.blockedCommands).join(' '),
  };
}

/** The environment of the Executor's commands: built from this list, never copied from the host's. */
export function commandEnvironment(
  { host, spec }: TicketFolder,
  places: { directory: string; home: string; tmp: string; gitConfig: string },
): Record<string, string> {
  const node = dirname(process.execPath);
  const path = `${node}:${host.sandbox === 'off' ? (host.env.PATH ?? SYSTEM_PATH) : SYSTEM_PATH}`;
  const plain = Object.entries(spec.settings.env).filter(([, value]) => host.secrets.mask(value) === value);
  const own = spec.settings.env.PATH?.replace(/\$PATH\b|\$\{PATH\}/, () => path);
  return {
    ...NON_INTERACTIVE,
    ...(host.sandbox !== 'off' && spec.settings.systemCalls === 'filtered' && NO_INNER_SANDBOX),
    LANG: 'C.UTF-8',
    USER: 'agent',
    HOME: places.home,
    TMPDIR: places.tmp,
    GIT_CONFIG_SYSTEM: places.gitConfig,
    ...Object.fromEntries(plain),
    PATH: own ? [...new Set(`${own}:${path}`.split(':'))].join(':') : path,
    ...ticketVariables(spec, places.directory),
  };
}

/** Commits are the agent’s, `origin` is the mirror, and submodules that name the forge by SSH use HTTPS. */
export function gitConfig(author: WorkspaceSpec['author'], origin: string, mirror: string): string {
  const quote = (value: string): string => `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', ' ')}"`;
  const forge = /^https:\/\/([^/:]+)\//.exec(origin)?.[1];
  return `[user]
name = ${quote(author.login)}
email = ${quote(author.email)}
[url ${quote(mirror)}]
insteadOf = ${quote(origin)}
[advice]
detachedHead = false
[pull]
rebase = false
[gc]
auto = 0
[maintenance]
auto = false
${forge ? `[url "https://${forge}/"]\ninsteadOf = git@${forge}:\n` : ''}`;
}
