import type { PluginContext } from '../../../ports/plugin.js';
import type { HttpClient } from '../client/http-client.js';
import type { User } from '../client/schemas.js';
import type { GitHubSettings } from '../settings.js';

export type CredentialsContext = Pick<PluginContext<GitHubSettings>, 'env' | 'secrets' | 'settings'>;

/** What the agent signs in with. */
export interface Credentials {
  readonly isApp: boolean;
  /** The client whose rate limit this repository's requests count against. */
  client(repository: string): HttpClient;
  /** A valid token. If `refused` names one that GitHub rejected, a new one is fetched where that is possible. */
  token(repository: string, refused?: string): Promise<string>;
  /** What an App's installation grants now, such as `contents: 'write'`. A user's token does not say. */
  permissions?(repository: string): Promise<Record<string, string> | undefined>;
  /** The agent's own account. `get` reads a user from the API. */
  account(get: (path: string) => Promise<User>): Promise<User>;
}
