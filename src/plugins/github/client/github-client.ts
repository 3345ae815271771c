import { LRUCache } from 'lru-cache';
import type { PluginContext } from '../../../ports/plugin.js';
import { appCredentials } from '../auth/app-credentials.js';
import type { Credentials } from '../auth/credentials.js';
import { tokenCredentials } from '../auth/token-credentials.js';
import type { GitHubSettings } from '../settings.js';
import { CACHE_OPTIONS } from './cache.js';
import { SetupError, unlessDenied } from './errors.js';
import { Identities, type Located } from './identity.js';
import { RepositoryApi, type EtagCache } from './repository-api.js';
import { RepositoryFacts, User } from './schemas.js';
import { type Site, parseSite } from './site.js';

export type GitHubContext = Omit<PluginContext<GitHubSettings>, 'repository'>;

/** One repository, with all that is needed to read and write in it. */
export interface Repository extends Pick<GitHubContext, 'intake' | 'secrets' | 'log'> {
  /** The name in Threads and cursors, which survives a rename. The current name is in `facts`. */
  name: string;
  facts: RepositoryFacts;
  api: RepositoryApi;
  site: Site;
  agent: User;
  config: GitHubSettings['config'];
  /** When each optional part of the API was last denied. See `ifSupported`. */
  denied: Map<string, number>;
}

/** An App is also recognised by its login, which no person can have. */
export function isAgent({ agent }: Pick<Repository, 'agent'>, user: User | null | undefined): boolean {
  return user?.id === agent.id || (agent.type === 'Bot' && user?.login === agent.login);
}

/** The repository, with reads that send the ETags in `etags` and store the new ones there. */
export function withEtags(repository: Repository, etags: EtagCache): Repository {
  return { ...repository, api: repository.api.with({ etags }) };
}

/** The configured repositories, the main one first, each once and in lower case. */
export function configuredRepositories({ config }: GitHubSettings): string[] {
  return [...new Set([config.repository, ...config.repositories].filter(Boolean).map((name) => name.toLowerCase()))];
}

interface OpenOptions {
  signal?: AbortSignal;
  /** Cached facts about the repository are fetched again if they are older than this. */
  maxAgeMs?: number;
}

/** Signs the agent in and opens repositories. It caches the agent's account and each repository's facts. */
export class GitHubClient {
  readonly site: Site;
  readonly credentials: Credentials;
  readonly identities: Identities;
  /** By the `cli` setting, since another command may be signed in to another account. */
  readonly #agent = new LRUCache<string, User, RepositoryApi>({
    ...CACHE_OPTIONS,
    fetchMethod: (_cli, _stale, { context: api }) => this.credentials.account((path) => api.get(path, User)),
  });
  readonly #located = new LRUCache<string, Located & { at: number }, () => Promise<Located>>({
    ...CACHE_OPTIONS,
    fetchMethod: async (_key, _stale, { context: locate }) => ({ ...(await locate()), at: Date.now() }),
  });
  readonly #denied = new LRUCache<string, Repository['denied']>({ ...CACHE_OPTIONS, memoMethod: () => new Map() });
  readonly #etags: EtagCache = new Map();

  constructor(readonly context: GitHubContext) {
    const { env, secrets } = context;
    secrets.add(env.GITHUB_TOKEN?.trim());
    this.site = parseSite(env.GITHUB_API_URL);
    this.identities = new Identities(context.intake, (name, id) => this.#readFacts(name, id));
    this.credentials =
      env.GITHUB_APP_ID?.trim() || env.GITHUB_APP_PRIVATE_KEY?.trim()
        ? appCredentials(context, this.site)
        : tokenCredentials(context, this.site);
  }

  /** The repository of a Ticket or a Trigger, by its lasting name. */
  open(name: string, options: OpenOptions = {}): Promise<Repository> {
    const locate = () => requireFound(this.site, name, this.identities.byLastingName(name));
    return this.#open(name.toLowerCase(), options, locate);
  }

  /** The repository that a name in the settings stands for. */
  openConfigured(name: string, options: OpenOptions = {}): Promise<Repository> {
    return this.#open(`configured ${name.toLowerCase()}`, options, async () => {
      const located = await requireFound(this.site, name, this.identities.byName(name));
      this.#located.set(located.name.toLowerCase(), { ...located, at: Date.now() });
      return located;
    });
  }

  /** The configured repository that has or had this name, or that has this id. */
  async findConfigured(name: string, id?: number): Promise<Repository | undefined> {
    const names = configuredRepositories(await this.context.settings());
    if (names.includes(name.toLowerCase())) return this.openConfigured(name);
    const opened = await Promise.allSettled(names.map((each) => this.openConfigured(each)));
    const isNamed = (other: string) => other.toLowerCase() === name.toLowerCase();
    return opened
      .flatMap((result) => (result.status === 'fulfilled' ? result.value : []))
      .find(({ name, facts }) => (id === undefined ? isNamed(name) || isNamed(facts.full_name) : facts.id === id));
  }

  /** A repository from which to ask about accounts: one of `owner` if there is one, else the first that opens. */
  async openAny(owner = ''): Promise<Repository> {
    const names = configuredRepositories(await this.context.settings());
    const owned = names.filter((name) => name.startsWith(`${owner.toLowerCase()}/`));
    let failure: unknown;
    for (const name of new Set([...owned, ...names])) {
      try {
        return await this.openConfigured(name);
      } catch (error) {
        failure ??= error;
      }
    }
    throw failure ?? repositoryUnset();
  }

  async #open(key: string, { signal, maxAgeMs = Infinity }: OpenOptions, locate: () => Promise<Located>) {
    const forceRefresh = Date.now() - (this.#located.peek(key)?.at ?? 0) >= maxAgeMs;
    const { name, facts } = await this.#located.forceFetch(key, { context: locate, forceRefresh });
    const { settings, intake, secrets, log } = this.context;
    const { site, credentials } = this;
    const { config } = await settings();
    const agent = await this.#agent.forceFetch(config.cli, { context: this.#sharedApi(facts.full_name) });
    const onMove = () => this.#located.clear();
    const api = new RepositoryApi({ site, credentials, log, repository: facts.full_name, signal, onMove });
    return { name, facts, api, site, agent, config, denied: this.#denied.memo(name), intake, secrets, log };
  }

  /** For requests whose answers callers share, so that no one caller's signal may end them. */
  #sharedApi(repository: string): RepositoryApi {
    const { site, credentials, context } = this;
    return new RepositoryApi({ site, credentials, log: context.log, repository, etags: this.#etags });
  }

  async #readFacts(name: string, id?: number): Promise<RepositoryFacts | undefined> {
    const api = this.#sharedApi(name);
    const read = () => unlessDenied(api.get(id ? `/repositories/${id}` : `/repos/${name}`, RepositoryFacts), 404);
    const facts = await read();
    if (facts || !this.credentials.isApp) return facts;
    // After a transfer, the repository is in another installation of the App.
    await this.credentials.token(name, await api.token());
    return read();
  }
}

async function requireFound(site: Site, name: string, search: Promise<Located | undefined>): Promise<Located> {
  const located = await search;
  if (located) return located;
  throw new SetupError(
    'repositoryNotFound',
    `${site.api} shows no repository ${name}. Check the name, and that the agent has access: GitHub hides a private repository from others, and from an outside collaborator’s fine-grained token. For Enterprise Server, GITHUB_API_URL ends in /api/v3.`,
  );
}

export function repositoryUnset(): SetupError {
  return new SetupError(
    'repositoryUnset',
    'No repository is set. Set SUPERAGENT_REPOSITORY to owner/name, or name one in the GitHub settings.',
  );
}

const ASK_AGAIN_MS = 600_000;

/** Reads a part of the API that some tokens and servers lack. A denial costs rate limit, so it is remembered. */
export async function ifSupported<T extends object>(
  { denied }: Pick<Repository, 'denied'>,
  part: string,
  read: () => Promise<T>,
): Promise<T | undefined> {
  if (Date.now() - (denied.get(part) ?? 0) < ASK_AGAIN_MS) return undefined;
  const result = await unlessDenied(read(), 403, 404);
  if (result === undefined) denied.set(part, Date.now());
  return result;
}
