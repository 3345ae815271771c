import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { bundleWorkflowCode, Worker } from '@temporalio/worker';
import { findTemporal } from '../../src/workers/temporal/program.js';
import { WORKFLOW_OPTIONS } from '../../src/workers/workers.js';

test('a stall of 6 s inside a workflow task ends neither the task nor the process', async () => {
  const executable = { type: 'existing-path', path: await findTemporal(process.env) } as const;
  const temporal = await TestWorkflowEnvironment.createLocal({ server: { executable } });
  try {
    const workflowsPath = fileURLToPath(new URL('stalled-workflow.js', import.meta.url));
    const workflowBundle = await bundleWorkflowCode({ workflowsPath });
    const { client, nativeConnection: connection } = temporal;
    const worker = await Worker.create({ ...WORKFLOW_OPTIONS, workflowBundle, connection, taskQueue: 'stall' });
    const options = { workflowId: 'stall', taskQueue: 'stall', workflowTaskTimeout: '1m', args: [6000] };
    expect(await worker.runUntil(client.workflow.execute('stalled', options))).toBe('went on');
  } finally {
    await temporal.teardown();
  }
});
