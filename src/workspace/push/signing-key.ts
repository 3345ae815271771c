import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PermanentError } from '../../domain/errors.js';
import { runChild } from '../child.js';
import { hostPath } from '../environment/ticket-folder.js';
import type { Host } from '../host.js';
import { findOnPath } from '../programs.js';

const VARIABLE = 'SUPERAGENT_SIGNING_KEY';

type KeyHost = Pick<Host, 'env' | 'secrets'>;

/** The variable holds an SSH private key or its path. */
async function loadKey({ env, secrets }: KeyHost, value: string): Promise<string> {
  const text = value.includes('-----BEGIN')
    ? value.replaceAll('\\n', '\n')
    : await readFile(hostPath({ stateDir: '.', env }, value), 'utf8').catch(({ code }: NodeJS.ErrnoException) => {
        throw new PermanentError(
          `${VARIABLE} is not a private key, nor a file that can be read (${code}). Correct it.`,
        );
      });
  const key = text.replaceAll('\r\n', '\n').trim();
  secrets.add(key);
  return `${key}\n`;
}

/**
 * Calls `use` with a copy of the operator's signing key in `folder`, since ssh-keygen refuses a file that others may
 * read, as a mounted secret often is. Gives nothing if no key is set, and refuses one that cannot sign.
 */
export async function withSigningKey<T>(
  host: KeyHost,
  folder: string,
  use: (file: string) => Promise<T>,
): Promise<T | undefined> {
  const value = host.env[VARIABLE]?.trim();
  if (!value) return undefined;
  const keygen = await findOnPath('ssh-keygen', host.env);
  if (!keygen) throw new PermanentError(`${VARIABLE} is set, and git signs with ssh-keygen. Install OpenSSH’s client.`);
  const file = join(folder, 'signing-key');
  await writeFile(file, await loadKey(host, value), { mode: 0o600 });
  try {
    const { ok, stderr } = await runChild(keygen, ['-y', '-P', '', '-f', file], { env: { LC_ALL: 'C' } });
    if (ok) return await use(file);
    throw new PermanentError(
      `${VARIABLE} cannot sign (${stderr.replaceAll(file, 'the key').trim()}). Give it an SSH private key that has no passphrase.`,
    );
  } finally {
    await rm(file, { force: true });
  }
}
