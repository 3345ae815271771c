import { readFileSync } from 'node:fs';
import type { TLSConfig } from '@temporalio/client';
import { messageOf, PermanentError } from '../domain/errors.js';
import type { Variables } from './variables.js';

/** How to reach a Temporal server. */
export interface TemporalTarget {
  address: string;
  apiKey?: string;
  tls?: TLSConfig | false;
}

/** A certificate or key, from `<variable>_DATA` or from the file at `<variable>_PATH`. */
function readPem(variable: string, env: NodeJS.ProcessEnv): Buffer | undefined {
  const [data, path] = [env[`${variable}_DATA`], env[`${variable}_PATH`]];
  if (data && path) throw new PermanentError(`${variable}_DATA and ${variable}_PATH are both set. Unset one.`);
  if (!path) return data ? Buffer.from(data) : undefined;
  try {
    return readFileSync(path);
  } catch (error) {
    throw new PermanentError(
      `${variable}_PATH cannot be read: ${messageOf(error)}. Correct the path or its permissions.`,
    );
  }
}

/** The server that Temporal's standard variables name. As in its CLI, an API key or a certificate turns TLS on. */
export function readTemporalTarget(variables: Variables, env: NodeJS.ProcessEnv): TemporalTarget | undefined {
  const { TEMPORAL_ADDRESS: address, TEMPORAL_API_KEY: apiKey, TEMPORAL_TLS_SERVER_NAME: serverName } = variables;
  if (!address) return undefined;
  const [ca, crt, key] = ['SERVER_CA_CERT', 'CLIENT_CERT', 'CLIENT_KEY'].map((it) =>
    readPem(`TEMPORAL_TLS_${it}`, env),
  );
  if (!crt !== !key)
    throw new PermanentError(
      'A client certificate needs its key. Set TEMPORAL_TLS_CLIENT_CERT_PATH and _CLIENT_KEY_PATH.',
    );
  const secure = variables.TEMPORAL_TLS ?? Boolean(apiKey ?? serverName ?? ca ?? crt);
  const tls = {
    serverNameOverride: serverName,
    serverRootCACertificate: ca,
    clientCertPair: crt && key && { crt, key },
  };
  return { address, apiKey, tls: secure && tls };
}
