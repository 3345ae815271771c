import type { TLSConfig } from '@temporalio/client';
import { loadClientConfigProfile, toClientOptions } from '@temporalio/envconfig';
import { messageOf, PermanentError } from '../domain/errors.js';

/** How to reach a Temporal server. */
export interface TemporalTarget {
  address: string;
  apiKey?: string;
  tls?: TLSConfig | boolean | null;
}

/** The server that Temporal's standard variables name. `tls` is TEMPORAL_TLS as parsed: the SDK reads `TRUE` as false. */
export function readTemporalTarget(address: string, tls: boolean | undefined, env: NodeJS.ProcessEnv): TemporalTarget {
  const overrideEnvVars = { ...env, TEMPORAL_TLS: tls?.toString() } as Record<string, string>;
  try {
    const profile = loadClientConfigProfile({ disableFile: true, overrideEnvVars });
    const { connectionOptions: options } = toClientOptions(profile);
    if (!profile.tls?.clientCert !== !profile.tls?.clientKey) throw new Error('A client certificate needs its key.');
    return { address, apiKey: profile.apiKey, tls: (options.tls ?? false) as TemporalTarget['tls'] };
  } catch (error) {
    throw new PermanentError(`Correct the TEMPORAL_TLS_* variables. ${messageOf(error)}`);
  }
}
