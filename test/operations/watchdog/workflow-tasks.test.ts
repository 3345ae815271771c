import { expect, test } from '@jest/globals';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { WorkflowTasks } from '../../../src/operations/watchdog/workflow-tasks.js';
import { findTemporal } from '../../../src/workers/temporal/program.js';
import { until } from '../../support/until.js';

const TASK_QUEUE = 'superagent-0123';

test('a workflow task keeps its age while it fails again and again, and has none once it is done', async () => {
  const executable = { type: 'existing-path', path: await findTemporal(process.env) } as const;
  const temporal = await TestWorkflowEnvironment.createLocal({ server: { executable } });
  try {
    const { client } = temporal;
    const service = client.workflowService;
    const namespace = 'default';
    const poll = () => service.pollWorkflowTaskQueue({ namespace, taskQueue: { name: TASK_QUEUE } });
    const take = async () => (await client.withDeadline(Date.now() + 60_000, poll)).taskToken;
    const tasks = new WorkflowTasks();
    const age = async () => (await tasks.read(client)).find(({ workflow }) => workflow === 'worker-1')?.age;

    await client.workflow.start('ticket', { workflowId: 'worker-1', taskQueue: TASK_QUEUE, workflowTaskTimeout: '2m' });
    await until('the task has waited a second', async () => ((await age()) ?? 0) > 1);
    await service.respondWorkflowTaskFailed({ namespace, taskToken: await take() });
    const taskToken = await take();
    expect(await age()).toBeGreaterThan(1);
    await service.respondWorkflowTaskCompleted({ namespace, taskToken });
    expect(await age()).toBeUndefined();
  } finally {
    await temporal.teardown();
  }
});
