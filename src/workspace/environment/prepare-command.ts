import { existsSync } from 'node:fs';
import { mkdir, open, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { PermanentError } from '../../domain/errors.js';
import { runChild } from '../child.js';
import { PROXY_VARIABLE, type Host } from '../host.js';
import { readEnds } from '../sandbox/file-ends.js';
import { killMarked } from '../sandbox/inside/processes.mjs';
import { ticketVariables } from '../sandbox/variables.js';
import type { TicketFolder, TicketRoot } from './ticket-folder.js';

const TIMEOUT_MS = 600_000;
/** With these, a command could reach the product's own state. */
const STATE_VARIABLE = /^(DATABASE_URL|TEMPORAL_\w+)$/;

/** Runs the operator's `prepare` on the host. */
export async function runPrepareCommand(folder: TicketFolder, directory: string, signal: AbortSignal): Promise<void> {
  const { host, spec } = folder;
  const command = spec.settings.prepare.replaceAll('\r\n', '\n');
  const env = { ...withoutSecrets(host, command), ...ticketVariables(spec, directory) };
  await mkdir(dirname(directory), { recursive: true });
  // A file and not a pipe, which a daemon that the command starts would hold open.
  const logPath = join(folder.root, 'prepare.log');
  const log = await open(logPath, 'w');
  const { ok, timedOut } = await runChild('sh', ['-c', `exec 2>&1\n${command}`], {
    env: { ...env, GIT_TERMINAL_PROMPT: '0', SUPERAGENT_PREPARING: folder.owner },
    cwd: dirname(directory),
    outputFile: log.fd,
    timeoutMs: TIMEOUT_MS,
    signal,
  }).finally(() => log.close());
  const ends = readEnds(logPath);
  // The log may hold secrets, so it is not kept.
  await rm(logPath);
  if (ok && existsSync(directory)) return;
  const what = timedOut ? 'ran for more than 10 minutes' : ok ? 'did not make $DSH_SUPERAGENT_DIR' : 'failed';
  throw commandFailure(host, `The prepare command ${what}.`, new TextDecoder().decode(ends?.end ?? ends?.start));
}

/** Kills a prepare command that outlived the worker which started it. */
export function killPrepareCommand(folder: TicketRoot): Promise<void> {
  return killMarked(`SUPERAGENT_PREPARING=${folder.owner}`);
}

export function commandFailure({ secrets }: Pick<Host, 'secrets'>, what: string, output: string): PermanentError {
  const end = secrets.mask(output).trim().slice(-3000).replaceAll('\0', '').toWellFormed();
  return new PermanentError(`${what} Mend it in the executor settings, then retry the Ticket.${end && `\n\n${end}`}`);
}

/** The host's environment, with a secret only where the command names its variable, or a program that needs it. */
function withoutSecrets({ env, secrets, secretVariables }: Host, command: string): NodeJS.ProcessEnv {
  const words = new Set(command.split(/\W+/));
  const isNeeded = (name: string): boolean =>
    words.has(name) || PROXY_VARIABLE.test(name) || words.has(secretVariables.get(name) ?? name);
  const isSecret = (name: string, value = ''): boolean =>
    secretVariables.has(name) || STATE_VARIABLE.test(name) || secrets.mask(value) !== value;
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => isNeeded(name) || !isSecret(name, value)));
}
