import type { Log } from '../../domain/log.js';
import type { Secrets } from '../../domain/secrets.js';
import type { GitHubSettings } from '../../domain/settings/github.js';
import type { Intake } from '../source.js';
import { Api, type Remembered } from './api.js';
import { appCredentials } from './app-credentials.js';
import type { Credentials } from './credentials.js';
import { Denial, SetupRefusal } from './failure.js';
import { Memo } from './memo.js';
import { RepositoryFacts, User } from './shapes.js';
import { type Site, siteOf } from './site.js';
import { tokenCredentials } from './token-credentials.js';

export interface GitHubNeeds {
  env: NodeJS.ProcessEnv;
  settings: () => Promise<GitHubSettings>;
  intake: Intake;
  secrets: Secrets;
  log: Log;
}

/** One repository, with all that is needed to read and write in it. */
export interface Repository extends Pick<GitHubNeeds, 'intake' | 'secrets' | 'log'> {
  /** As GitHub spells it. */
  name: string;
  facts: RepositoryFacts;
  api: Api;
  site: Site;
  agent: User;
  config: GitHubSettings['config'];
  /** Parts of the API that were denied, and when. */
  denied: Map<string, number>;
}

/** No person can have an App's login, so that is as sure as its id. */
export function isAgent({ agent }: Repository, user: User | null | undefined): boolean {
  return user?.id === agent.id || (agent.type === 'Bot' && user?.login === agent.login);
}

/** The configured repositories, the main one first, each once and in lower case. */
export function repositoriesOf({ config }: GitHubSettings): string[] {
  return [...new Set([config.repository, ...config.repositories].filter(Boolean).map((name) => name.toLowerCase()))];
}

/** The signed-in agent, and the way into each repository. */
export class Connection {
  readonly site: Site;
  readonly credentials: Credentials;
  readonly #agent = new Memo<User>();
  readonly #facts = new Memo<RepositoryFacts>();
  readonly #denied = new Memo<Map<string, number>>();
  readonly #remembered: Remembered = new Map();

  constructor(readonly needs: GitHubNeeds) {
    const { env, secrets, settings } = needs;
    secrets.add(env.GITHUB_TOKEN?.trim());
    this.site = siteOf(env.GITHUB_API_URL);
    this.credentials =
      env.GITHUB_APP_ID?.trim() || env.GITHUB_APP_PRIVATE_KEY?.trim()
        ? appCredentials(env, this.site, secrets)
        : tokenCredentials({ env, site: this.site, secrets, cli: async () => (await settings()).config.cli });
  }

  /** What was learnt of the agent and the repository is used again unless it is older than `maxAgeMs`. */
  async open(
    name: string,
    { signal, maxAgeMs }: { signal?: AbortSignal; maxAgeMs?: number } = {},
  ): Promise<Repository> {
    const { settings, intake, secrets, log } = this.needs;
    const { site, credentials } = this;
    const { config } = await settings();
    const key = name.toLowerCase();
    const apiOf = (repository: string) => new Api({ site, credentials, log, repository, signal });
    // Callers share these two requests, so no one caller's signal may end them.
    const shared = apiOf(name).with({ signal: undefined, remembered: this.#remembered });
    const facts = await this.#facts.get(key, () => this.#readFacts(shared, key), maxAgeMs);
    const agent = await this.#agent.get(config.cli, () => credentials.account((path) => shared.get(path, User)));
    const denied = await this.#denied.get(key, async () => new Map());
    return {
      name: facts.full_name,
      facts,
      api: apiOf(facts.full_name),
      site,
      agent,
      config,
      denied,
      intake,
      secrets,
      log,
    };
  }

  /** A repository from which to ask about accounts: one of `owner` if there is one, else the first that opens. */
  async openAny(owner = ''): Promise<Repository> {
    const names = repositoriesOf(await this.needs.settings());
    const owned = names.filter((name) => name.startsWith(`${owner.toLowerCase()}/`));
    let failure: unknown;
    for (const name of new Set([...owned, ...names])) {
      try {
        return await this.open(name);
      } catch (error) {
        failure ??= error;
      }
    }
    throw failure ?? repositoryUnset();
  }

  async #readFacts(api: Api, name: string): Promise<RepositoryFacts> {
    try {
      return await api.get(`/repos/${name}`, RepositoryFacts);
    } catch (error) {
      if (!(error instanceof Denial) || error.status !== 404) throw error;
      throw new SetupRefusal(
        'repositoryNotFound',
        `${this.site.api} shows no repository ${name}. Check the name, and that the agent has access: GitHub hides a private repository from others. For Enterprise Server, GITHUB_API_URL ends in /api/v3.`,
      );
    }
  }
}

export function repositoryUnset(): SetupRefusal {
  return new SetupRefusal(
    'repositoryUnset',
    'No repository is set. Set SUPERAGENT_REPOSITORY to owner/name, or name one in the GitHub settings.',
  );
}

const ASK_AGAIN_MS = 600_000;

/** Reads a part of the API that some tokens and servers lack. A denial costs rate limit, so it is remembered. */
export async function ifOffered<T>(
  { denied }: Repository,
  part: string,
  read: () => Promise<T>,
): Promise<T | undefined> {
  if (Date.now() - (denied.get(part) ?? 0) < ASK_AGAIN_MS) return undefined;
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof Denial) || ![403, 404].includes(error.status)) throw error;
    denied.set(part, Date.now());
    return undefined;
  }
}
