import { fileURLToPath } from 'node:url';
import { Worker, type WorkerOptions } from '@temporalio/worker';
import { guardActivities } from '../activities/guard.js';
import { createActivities } from '../activities/index.js';
import { createExecutor } from '../agent/executor/executor.js';
import type { Parts } from '../agent/parts.js';
import type { Control } from '../domain/control.js';
import { TASK_QUEUE } from '../workflows/messages.js';
import { waitForBackup } from './backup/hold.js';
import type { Lifetime } from './lifetime.js';
import type { Temporal } from './temporal/temporal.js';

/** Made by `npm run build`: bundling at start would take a second and 80 MB more. */
const BUNDLE = fileURLToPath(new URL('../../dist/workflow-bundle.js', import.meta.url));

const FOR_ACTIVITIES = {
  // Most of them only wait: for a model, a job, or news from a Source. The slots workflow is what limits the work.
  maxConcurrentActivityTaskExecutions: 4000,
  // A cancellation arrives in the answer to a heartbeat, and a stop has two seconds.
  maxHeartbeatThrottleInterval: '200ms',
  // Whatever is cut off is tried again after the restart, and finds what it had done.
  shutdownGraceTime: 0,
  shutdownForceTime: '4s',
} satisfies Partial<WorkerOptions>;

const FOR_WORKFLOWS = {
  workflowBundle: { codePath: BUNDLE },
  // After a crash, a workflow's next task waits this long for the worker that had it cached.
  stickyQueueScheduleToStartTimeout: '1s',
  // Room for those that work. One that waits for people is replayed when it wakes: see docs/performance.md.
  maxCachedWorkflows: 100,
  maxConcurrentWorkflowTaskExecutions: 40,
} satisfies Partial<WorkerOptions>;

async function stop(worker: Worker, running: Promise<void>): Promise<void> {
  if (worker.getState() === 'RUNNING') worker.shutdown();
  await running;
}

/** Runs a Worker on each of `queues` for this lifetime. The one on `TASK_QUEUE` also runs the workflows. */
export async function runWorkers(
  { parts, control, temporal }: { parts: Parts; control: Control; temporal: Temporal },
  queues: string[],
  lifetime: Lifetime,
): Promise<void> {
  const { client, connection, namespace } = temporal;
  const executor = createExecutor(parts);
  lifetime.defer(() => executor.close());
  const activities = createActivities({ parts, executor, control, client });
  const options = { ...FOR_ACTIVITIES, connection, namespace, activities };

  const stops: (() => Promise<void>)[] = [];
  lifetime.defer(() => Promise.allSettled(stops.map((stopOne) => stopOne())));
  for (const taskQueue of new Set(queues)) {
    const worker = await Worker.create({
      ...options,
      ...(taskQueue === TASK_QUEUE && FOR_WORKFLOWS),
      taskQueue,
      interceptors: { activity: [guardActivities(parts), waitForBackup(parts.env)] },
    });
    const running = worker.run().catch((error: unknown) => lifetime.fail(error));
    stops.push(() => stop(worker, running));
  }
}
