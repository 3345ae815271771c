import assert from 'node:assert/strict';
import { Client, Connection } from '@temporalio/client';
import { bash } from '../../test/support/model.js';
import type { World } from '../../test/support/world.js';
import { withWorld, work } from '../bench-world.js';
import { blocks, mean, median, range, shown, spreadOf, type Measure } from '../figure.js';
import { residentMb, told } from '../usage.js';

/** About 25,000 characters, so that the default context fills every dozen steps or so. */
const largeOutput = (step: number) => bash(`seq -f 'step ${step}, line %04g: the quick brown fox jumps again' 500`);

/** For each step, the time from its request to the next step's, less what the model's server took meanwhile. */
function ownTimes({ model }: World, name: string): number[] {
  const times: number[] = [];
  const first = model.requests.findIndex((request) => request.name === name && request.role === 'executor');
  const requests = model.requests.slice(first).filter(({ role }) => role === 'executor' || role === 'summary');
  for (const [index, { role, answeredAt }] of requests.slice(0, -1).entries()) {
    if (role === 'executor') times.push(0);
    times[times.length - 1]! += requests[index + 1].at - answeredAt;
  }
  return times;
}

async function runsOf(world: World, ticket: number) {
  const connection = await Connection.connect({ address: `127.0.0.1:${world.ports.temporal}` });
  const { workflow } = new Client({ connection });
  const runs = [];
  for await (const { workflowId, runId } of workflow.list({ query: `WorkflowId = 'worker-${ticket}'` }))
    runs.push(await workflow.getHandle(workflowId, runId).describe());
  await connection.close();
  return runs;
}

/** One Ticket of 2,000 steps with large outputs, in a process that another Ticket has warmed. */
export const long: Measure = (size) =>
  withWorld({}, async (world) => {
    const [steps, near] = [size(2000, 60), size(40, 20)];
    await work(world, 'warm-up', range(size(200, 5)).map(largeOutput));
    const memory: ReturnType<typeof residentMb>[] = [];
    const last = steps + near / 2;
    const script = range(last).map((step) => () => {
      if (step % (steps / 10) === 0) memory.push(residentMb(world));
      return largeOutput(step);
    });
    const summariesBefore = world.model.of('summary').length;
    await work(world, 'long', script);

    const times = ownTimes(world, 'long');
    assert.equal(times.length, last);
    // The first step also starts the sandbox, which would flatter the late ones.
    const [early, late] = [times.slice(1, near + 1), times.slice(-near)];
    const [ticket] = await world.tickets();
    const runs = await runsOf(world, ticket!.id);
    const most = (values: number[]) => Math.max(...values);
    return {
      figures: [
        {
          label: 'Step 2,000 of a Ticket, beside its step 20',
          value: median(late) / median(early),
          spread: spreadOf(blocks(late, 4).map((block) => median(block) / median(early))),
          unit: '×',
          target: { most: 1.2 },
          behind: `${shown(median(late), 1)} ms, ${shown(median(early), 1)} ms`,
        },
      ],
      notes: [
        `The Ticket finished ${shown(last)} steps and ${world.model.of('summary').length - summariesBefore} compactions in ${runs.length} workflow runs. The largest history of any run had ${shown(most(runs.map((run) => run.historyLength)))} events and ${shown(most(runs.map((run) => run.historySize ?? 0)) / 2 ** 20, 2)} MiB.`,
        `The mean step of each tenth of it took ${blocks(times, 10)
          .map((block) => shown(mean(block)))
          .join(', ')} ms.`,
        `Resident memory was ${told(memory[0]!, 'MiB')} at its first step, and ${told(memory[10]!, 'MiB')} at step ${shown(steps)}. At each tenth the worker had ${memory.map(({ worker }) => shown(worker)).join(', ')} MiB, and Temporal ${memory.map(({ temporal }) => shown(temporal)).join(', ')} MiB.`,
      ],
    };
  });
