import { PermanentError } from '../domain/errors.js';
import type { Config } from './config.js';

/** `api` has the API, the Sources and the workflows. `host` runs Tickets' steps and commands. */
export const ROLES = ['all', 'api', 'host'] as const;
export type Role = (typeof ROLES)[number];

export function requireSharedState(role: Role, { database, temporal }: Config): void {
  if (role === 'all' || ('url' in database && !temporal.embedded)) return;
  throw new PermanentError(
    `--role ${role} shares its state with other processes. Set DATABASE_URL and TEMPORAL_ADDRESS.`,
  );
}
