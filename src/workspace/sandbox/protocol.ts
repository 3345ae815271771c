import { z } from 'zod';

// What the host and a sandbox's supervisor say to each other. Paths are those inside.

export const JOB_ID = /^[a-z0-9][a-z0-9-]{0,99}$/;

export interface Bounds {
  maxProcesses: number;
  maxMemoryMb: number;
  minFreeDiskMb: number;
}

export interface Start {
  owner: string;
  shell: string;
  directory: string;
  jobs: string;
  control: string;
  bounds: Bounds | undefined;
}

export interface Bridge {
  port: number;
  socket: string;
  /** It leads to the proxy, which is told the job that each connection comes from. */
  isProxy: boolean;
}

export type Request =
  | { op: 'start'; id: string; command: string; env: Record<string, string>; bridges: Bridge[] }
  | { op: 'wait'; id: string; ms: number }
  | { op: 'kill'; id: string }
  | { op: 'abandon' | 'retire' }
  | { op: 'read'; path: string; maxBytes: number }
  | { op: 'write'; path: string; content: string };

// Replies are validated, because the Executor's commands can forge them.

export const Reply = z.object({
  value: z.union([z.string(), z.boolean()]).optional(),
  error: z.object({ code: z.string().max(40).optional(), message: z.string() }).optional(),
});
export type Reply = z.infer<typeof Reply>;

export const JobExit = z.union([
  z.object({ state: z.literal('killed') }),
  z.object({ state: z.literal('exited'), exitCode: z.int(), leftovers: z.literal(true).optional() }),
]);
export type JobExit = z.infer<typeof JobExit>;
