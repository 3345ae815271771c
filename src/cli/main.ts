#!/usr/bin/env node
import { messageOf, RetryableError, PermanentError } from '../domain/errors.js';
import { whyNotRead } from '../process/env-file.js';
import { readEnvironment, collectSecrets } from '../process/environment.js';
import { useOperatorProxy } from '../process/outbound.js';
import { createProgram } from './program.js';

/** An expected failure prints its message alone. Any other is a bug, and prints its stack. */
function formatError(error: unknown): string {
  const isExpected = error instanceof PermanentError || error instanceof RetryableError;
  return (!isExpected && error instanceof Error && error.stack) || messageOf(error);
}

// Ignore EPIPE from a reader that exits early, such as `head`.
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
  console.error(secrets.mask(formatError(error)));
  process.exitCode = 1;
}

// Flush the output and exit, so that a handle that a library left open does not keep the process alive.
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
process.exit();
