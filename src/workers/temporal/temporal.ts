import { NativeConnection } from '@temporalio/worker';
import type { Log } from '../../ports/log.js';
import type { Config } from '../../process/config.js';
import type { Lifetime } from '../../process/lifetime.js';
import { workflowTaskQueue } from '../workflow-code.js';
import { connectClient, prepareNamespace, type TemporalClient } from './client.js';
import { embedTemporal } from './embedded.js';
import { installSdk } from './sdk.js';

export interface Temporal extends Omit<TemporalClient, 'close'> {
  namespace: string;
  uiUrl?: string;
  /** The task queue of this build's workflow code. */
  taskQueue: string;
  /** The connection that Workers use. */
  connection: NativeConnection;
  /** The SDK's metrics, in Prometheus's text format. */
  metrics: () => Promise<string>;
}

/** Connects to the embedded server, or the one that the variables name, and prepares its namespace. */
export async function openTemporal(config: Config, log: Log, lifetime: Lifetime): Promise<Temporal> {
  const { address, tls, apiKey, namespace, uiUrl, embedded } = config.temporal;
  const metrics = installSdk(log, lifetime);
  if (embedded) await embedTemporal(config, embedded, log, lifetime);
  const connected = await connectClient(config.temporal, embedded ? 30_000 : 5000);
  lifetime.defer(() => connected.close());
  await prepareNamespace(connected, config.temporal);
  const connection = await NativeConnection.connect({ address, tls, apiKey });
  lifetime.defer(() => connection.close());
  return { ...connected, namespace, uiUrl, taskQueue: workflowTaskQueue(), connection, metrics };
}
