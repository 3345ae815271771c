import { createInterface } from 'node:readline';
import type { Terminal } from '../operations/local-run/follow.js';

/** Control characters go, so that a model's text cannot steer the terminal. */
function write(text: string): void {
  console.error(text.replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, ''));
}

async function ask(signal: AbortSignal): Promise<string | undefined> {
  if (!process.stdin.isTTY || !process.stderr.isTTY || process.stdin.readableEnded) return undefined;
  process.stderr.write('Your answer (none ends the run): ');
  // The terminal's own line editing keeps Ctrl-C a signal.
  const reader = createInterface({ input: process.stdin, terminal: false, signal });
  const lines: string[] = [];
  return new Promise((resolve) => {
    reader.on('close', () => resolve(lines.join('\n').trim()));
    // The lines of a paste arrive together.
    reader.on('line', (line) => lines.push(line) === 1 && setTimeout(() => reader.close(), 50));
  });
}

/** All of it goes to standard error, which leaves standard output to the result. */
export const terminal: Terminal = { note: (line) => write(`· ${line}`), show: (text) => write(`\n${text}\n`), ask };
