import { CancellationScope, sleep, workflowInfo } from '@temporalio/workflow';

/** Stands still in the middle of a workflow task, as it would on a frozen host. */
export function stalled(ms) {
  return CancellationScope.cancellable(async () => {
    await sleep(1);
    const { now } = workflowInfo().unsafe;
    for (const end = now() + ms; now() < end;);
    return 'went on';
  });
}
