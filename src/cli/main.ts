#!/usr/bin/env node
import { messageOf, RetryableError, PermanentError } from '../domain/errors.js';
import { whyNotRead } from '../process/env-file.js';
import { readEnvironment, collectSecrets } from '../process/environment.js';
import { useOperatorProxy } from '../process/outbound.js';
import { createProgram } from './program.js';

/** A failure that we foresaw is its message. Any other shows where it came from. */
function describe(error: unknown): string {
  const isForeseen = error instanceof PermanentError || error instanceof RetryableError;
  return (!isForeseen && error instanceof Error && error.stack) || messageOf(error);
}

// A reader such as `head` may leave before the end.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

let secrets = collectSecrets(process.env);
try {
  const program = createProgram().hook('preAction', async () => {
    const note = whyNotRead();
    if (note) console.error(note);
    const env = readEnvironment();
    secrets = collectSecrets(env);
    await useOperatorProxy(env);
  });
  await program.parseAsync();
} catch (error) {
  console.error(secrets.mask(describe(error)));
  process.exitCode = 1;
}

// Whatever a library has left open must not keep a finished command alive, but its output must be out first.
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
process.exit();
