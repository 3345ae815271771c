/** The SDK's metrics in Prometheus's format. Its own exporter would serve them on a port that is open to every account. */
import type { BufferedMetricUpdate } from '@temporalio/worker';
import { AggregatorRegistry, Counter, Gauge, Histogram, Registry } from 'prom-client';

/** In seconds, and as the SDK's own exporter has them, so that dashboards made for it work. */
const BUCKETS: [name: RegExp, limits: number[]][] = [
  [/workflow_endtoend/, [0.1, 0.5, 1, 1.5, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 30_600, 86_400]],
  [/workflow_task_(execution|replay)/, [0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1]],
  [/temporal_activity_execution/, [0.05, 0.1, 0.5, 1, 5, 10, 60]],
  [/schedule_to_start/, [0.1, 0.5, 1, 5, 10, 100, 1000]],
];
const OTHER_BUCKETS = [0.05, 0.1, 0.5, 1, 2.5, 10];

type Labels = Record<string, string | number>;
type Recorder = (labels: Labels, value: number) => void;

function createRecorder({ metric, attributes }: BufferedMetricUpdate, registry: Registry): Recorder {
  const { name, unit, kind, description } = metric;
  const shared = { help: description || name, labelNames: Object.keys(attributes), registers: [registry] };
  if (kind === 'counter') {
    const counter = new Counter({ ...shared, name: `${name}_total` });
    return (labels, value) => counter.inc(labels, value);
  }
  if (kind === 'histogram') {
    const buckets = BUCKETS.find(([pattern]) => pattern.test(name))?.[1] ?? OTHER_BUCKETS;
    const histogram = new Histogram({ ...shared, name: unit === 's' ? `${name}_seconds` : name, buckets });
    return (labels, value) => histogram.observe(labels, value);
  }
  const gauge = new Gauge({ ...shared, name });
  return (labels, value) => (kind === 'gauge' ? gauge.set(labels, value) : gauge.inc(labels, value));
}

export class SdkMetrics {
  /** The SDK gives one metric several sets of label names, and a registry takes only one for each. */
  readonly #shapes = new Map<string, { registry: Registry; record: Recorder }>();

  add(updates: Iterable<BufferedMetricUpdate>): void {
    for (const update of updates) {
      const key = [update.metric.name, ...Object.keys(update.attributes).toSorted()].join();
      let shape = this.#shapes.get(key);
      if (!shape) {
        const registry = new Registry();
        shape = { registry, record: createRecorder(update, registry) };
        this.#shapes.set(key, shape);
      }
      shape.record(update.attributes as Labels, update.value);
    }
  }

  async text(): Promise<string> {
    const parts = await Promise.all([...this.#shapes.values()].map(({ registry }) => registry.getMetricsAsJSON()));
    return AggregatorRegistry.aggregate(parts).metrics();
  }
}
