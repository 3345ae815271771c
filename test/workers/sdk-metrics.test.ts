import { expect, test } from '@jest/globals';
import { SdkMetrics } from '../../src/workers/temporal/sdk-metrics.js';

const update = (kind, name, value, attributes, unit?) => ({ metric: { kind, name, unit }, value, attributes });

test('the SDK’s updates add up under the names and buckets of its own exporter, whatever their labels', async () => {
  const metrics = new SdkMetrics();
  metrics.add([
    update('counter', 'temporal_request', 1, { operation: 'Poll' }),
    update('counter', 'temporal_request', 2, { operation: 'Poll' }),
    update('counter', 'temporal_request', 1, { operation: 'Poll', task_queue: 'a "b"' }),
    update('gauge', 'temporal_num_pollers', 5, {}),
    update('gauge', 'temporal_num_pollers', 2, {}),
    update('histogram', 'temporal_activity_execution_latency', 30, {}, 's'),
  ]);
  const lines = (await metrics.text()).split('\n');
  expect(lines.filter((line) => line.startsWith('# TYPE'))).toHaveLength(3);
  expect(lines).toEqual(
    expect.arrayContaining([
      'temporal_request_total{operation="Poll"} 3',
      'temporal_request_total{operation="Poll",task_queue="a \\"b\\""} 1',
      'temporal_num_pollers 2',
      'temporal_activity_execution_latency_seconds_bucket{le="10"} 0',
      'temporal_activity_execution_latency_seconds_bucket{le="60"} 1',
    ]),
  );
});
