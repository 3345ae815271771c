import { execa, type Options } from 'execa';
import pTimeout from 'p-timeout';
import { kill } from './sandbox/inside/processes.mjs';

export interface ChildResult {
  ok: boolean;
  timedOut: boolean;
  stdout: string;
  stderr: string;
}

export interface ChildOptions {
  env: NodeJS.ProcessEnv;
  cwd?: string;
  input?: string | Uint8Array;
  /** An open file that takes the standard output. */
  outputFile?: number;
  signal?: AbortSignal;
  timeoutMs?: number;
}

/** Runs a program to its end, with no terminal. An abort or a timeout also ends the programs that it started. */
export async function runChild(file: string, args: string[], options: ChildOptions): Promise<ChildResult> {
  const { env, cwd, input, outputFile, signal, timeoutMs = Infinity } = options;
  signal?.throwIfAborted();
  const child = execa(file, args, {
    env,
    cwd,
    input,
    stdin: input === undefined ? 'ignore' : 'pipe',
    stdout: (outputFile ?? 'pipe') as Options['stdout'],
    extendEnv: false,
    stripFinalNewline: false,
    detached: true,
    reject: false,
  });
  const timedOut = !(await pTimeout(child, { milliseconds: timeoutMs, signal, message: false }).catch(() => undefined));
  // A negative id names the child's whole process group.
  if (timedOut && child.pid) kill(-child.pid);
  const result = await child;
  signal?.throwIfAborted();
  const stdout = typeof result.stdout === 'string' ? result.stdout : '';
  return { ok: !result.failed, timedOut, stdout, stderr: result.stderr || (result.originalMessage ?? '') };
}
