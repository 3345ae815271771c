import {
  Client,
  Connection,
  defaultGrpcRetryOptions,
  isGrpcServiceError,
  makeGrpcRetryInterceptor,
} from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import { messageOf, PermanentError } from '../../domain/errors.js';
import type { Health } from '../../domain/operations/health.js';
import type { Config } from '../../process/config.js';
import { waitFor } from '../../process/wait.js';
import { SEARCH_ATTRIBUTES } from '../../workflows/messages.js';

type Target = Config['temporal'];

const GRPC = { notFound: 5, alreadyExists: 6, permissionDenied: 7, unauthenticated: 16 };
const KEYWORD = 2;

/** How long the embedded server keeps the history of a workflow that has ended. Its own default is a day. */
const RETENTION = '365 days';

export interface TemporalClient {
  client: Client;
  health: () => Promise<Health>;
  close(): Promise<void>;
}

function explainFailure({ address, namespace }: Target, error: unknown): string {
  const [code, detail] = isGrpcServiceError(error) ? [Number(error.code), error.details] : [0, messageOf(error)];
  if (code === GRPC.notFound)
    return `Temporal at ${address} has no namespace ${namespace}. Correct TEMPORAL_NAMESPACE, or run \`temporal operator namespace create --namespace ${namespace}\`.`;
  if (code === GRPC.permissionDenied || code === GRPC.unauthenticated)
    return `Temporal at ${address} refused access to ${namespace} (${detail}). Check TEMPORAL_API_KEY or the client certificate, and TEMPORAL_NAMESPACE.`;
  if (/certificate|ssl|tls|pem/i.test(detail))
    return `TLS with Temporal at ${address} failed (${detail.trim()}). Check TEMPORAL_TLS and the TEMPORAL_TLS_* certificates.`;
  return `Temporal does not answer at ${address} (${detail.trim()}). Check that it runs, TEMPORAL_ADDRESS, and whether it needs TEMPORAL_TLS.`;
}

function lazyConnection(target: Target): Connection {
  const { address, tls, apiKey, embedded } = target;
  const channelArgs = {
    // By default a server that was down for long is tried again only minutes later.
    'grpc.initial_reconnect_backoff_ms': 100,
    'grpc.max_reconnect_backoff_ms': 1000,
    'grpc.enable_http_proxy': embedded ? 0 : 1,
  };
  try {
    // Few attempts: an outage should fail soon, for Temporal to retry or for health to show.
    const interceptors = [makeGrpcRetryInterceptor(defaultGrpcRetryOptions({ maxAttempts: 4 }))];
    return Connection.lazy({ address, tls, apiKey, channelArgs, interceptors });
  } catch (error) {
    throw new PermanentError(explainFailure(target, error));
  }
}

/** Connects, or throws with what is wrong: the address, a certificate, the key or the namespace. */
export async function connectClient(target: Target, timeoutMs: number): Promise<TemporalClient> {
  const { namespace } = target;
  const connection = lazyConnection(target);
  const health = (): Promise<Health> =>
    connection
      .withDeadline(Date.now() + 3000, () => connection.workflowService.describeNamespace({ namespace }))
      .then(
        () => ({ state: 'running' }),
        (error: unknown) => ({ state: 'error', code: 'temporalUnreachable', detail: explainFailure(target, error) }),
      );
  let last: Health | undefined;
  if (!(await waitFor(async () => (last = await health()).state === 'running', timeoutMs))) {
    await connection.close();
    throw new PermanentError(last?.detail);
  }
  return { client: new Client({ connection, namespace }), health, close: () => connection.close() };
}

/** Those that a query may not name. Listing the attributes would need an administrator's rights. */
export async function missingSearchAttributes(client: Client): Promise<string[]> {
  const names = Object.values(SEARCH_ATTRIBUTES).map(({ name }) => name);
  const queries = await Promise.allSettled(names.map((name) => client.workflow.count(`${name} = 'none'`)));
  return names.filter((_, index) => queries[index]?.status === 'rejected');
}

/** A workflow that sets an unknown search attribute stalls, so this registers them before any runs. */
export async function prepareNamespace(
  { client }: Pick<TemporalClient, 'client'>,
  { namespace, embedded }: Target,
): Promise<void> {
  const { operatorService, workflowService } = client.connection as Connection;
  if (embedded)
    await workflowService.updateNamespace({ namespace, config: { workflowExecutionRetentionTtl: msToTs(RETENTION) } });
  const missing = await missingSearchAttributes(client);
  if (!missing.length) return;
  try {
    const searchAttributes = Object.fromEntries(missing.map((name) => [name, KEYWORD]));
    await operatorService.addSearchAttributes({ namespace, searchAttributes });
  } catch (error) {
    if (!isGrpcServiceError(error) || Number(error.code) !== GRPC.alreadyExists) {
      const flags = missing.map((name) => `--name ${name} --type Keyword`).join(' ');
      throw new PermanentError(
        `The search attributes could not be registered (${messageOf(error)}). Have an administrator run: temporal operator search-attribute create --namespace ${namespace} ${flags}`,
      );
    }
  }
  await waitFor(async () => !(await missingSearchAttributes(client)).length, 15_000);
}
