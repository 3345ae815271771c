import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';

const folder = new URL('histories/', import.meta.url);
const bundle = readFileSync(fileURLToPath(new URL('../../dist/workflow-bundle.js', import.meta.url)), 'utf8');
const histories = readdirSync(folder, { recursive: true })
  .filter((name) => name.endsWith('.json.gz'))
  .map((name) => ({ name, ...JSON.parse(gunzipSync(readFileSync(new URL(name, folder))).toString()) }));

Runtime.install({ logger: new DefaultLogger('ERROR', () => {}), shutdownSignals: [] });

async function failures(code, chosen) {
  const failed = [];
  for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle: { code } }, chosen)) {
    if (error) failed.push(`${workflowId}: ${error.name}: ${error.message}`);
  }
  return failed;
}

test('every recorded history replays on today’s workflows', async () => {
  const types = histories.map(
    ({ history }) => history.events[0].workflowExecutionStartedEventAttributes.workflowType.name,
  );
  expect(types).toEqual(expect.arrayContaining(['ticket', 'router', 'slots', 'source', 'subagent']));
  expect(await failures(bundle, histories)).toEqual([]);
});

test('a workflow that calls another activity than it did fails the replay', async () => {
  const changed = bundle.replace('on.brief(id)', 'on.killJobs(id)');
  expect(changed).not.toBe(bundle);
  expect(await failures(changed, histories)).toContainEqual(
    expect.stringMatching(/^worker-1: DeterminismViolationError/),
  );
});
