import { execFile, type ExecFileOptions } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { requireFree } from '../../src/process/ports.js';

/** Ids of the processes whose `file` under /proc holds `text`. */
export function processesWith(text: string, file: 'cmdline' | 'environ' = 'cmdline'): number[] {
  const holds = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/${file}`, 'utf8').replaceAll('\0', ' ').includes(text);
    } catch {
      return false;
    }
  };
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && holds(name))
    .map(Number);
}

/** A `sleep` of about `seconds` whose command line no other process has. */
export const uniqueSleep = (seconds = 60) => `sleep ${seconds}.0${randomInt(1e9)}`;

export function kill(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended already.
  }
}

export interface Ran {
  code: number;
  stdout: string;
  stderr: string;
}

export function run(file: string, args: string[], options: ExecFileOptions = {}): Promise<Ran> {
  return new Promise((done) =>
    execFile(
      file,
      args,
      { timeout: 120_000, maxBuffer: 2 ** 28, ...options, encoding: 'utf8' },
      (error, stdout, stderr) => done({ code: error ? Number(error.code ?? -1) : 0, stdout, stderr }),
    ),
  );
}

/** These lie below the range that the kernel hands out, from which Temporal takes ports of its own as it starts. */
export async function freePorts(count: number): Promise<number[]> {
  const ports = new Set<number>();
  while (ports.size < count) {
    // A port is free until its product has started, so each of Jest's workers draws from a range of its own.
    const port = 12_000 + (Number(process.env.JEST_WORKER_ID ?? 0) % 8) * 2500 + randomInt(2500);
    await requireFree({ host: '127.0.0.1', port, variable: '' }).then(
      () => ports.add(port),
      () => {},
    );
  }
  return [...ports];
}
