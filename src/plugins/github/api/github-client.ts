import type { PluginContext } from '../../../ports/plugin.js';
import type { GitHubSettings } from '../settings.js';
import { RepositoryApi, type EtagCache } from './repository-api.js';
import { appCredentials } from '../auth/app-credentials.js';
import type { Credentials } from '../auth/credentials.js';
import { DeniedError, SetupError, unlessDenied } from './errors.js';
import { Identities, type Located } from './identity.js';
import { Memo } from '../memo.js';
import { RepositoryFacts, User } from './schemas.js';
import { type Site, parseSite } from './site.js';
import { tokenCredentials } from '../auth/token-credentials.js';

export type GitHubContext = Omit<PluginContext<GitHubSettings>, 'repository'>;

/** One repository, with all that is needed to read and write in it. */
export interface Repository extends Pick<GitHubContext, 'intake' | 'secrets' | 'log'> {
  /** Its lasting name, by which Threads and cursors go. Today's is in `facts`. */
  name: string;
  facts: RepositoryFacts;
  api: RepositoryApi;
  site: Site;
  agent: User;
  config: GitHubSettings['config'];
  /** Services of the API that were denied, and when. */
  denied: Map<string, number>;
}

/** No person can have an App's login, so that is as sure as its id. */
export function isAgent({ agent }: Repository, user: User | null | undefined): boolean {
  return user?.id === agent.id || (agent.type === 'Bot' && user?.login === agent.login);
}

/** The configured repositories, the main one first, each once and in lower case. */
export function configuredRepositories({ config }: GitHubSettings): string[] {
  return [...new Set([config.repository, ...config.repositories].filter(Boolean).map((name) => name.toLowerCase()))];
}

interface OpenOptions {
  signal?: AbortSignal;
  /** What was learnt of the repository is used again unless it is older than this. */
  maxAgeMs?: number;
}

/** The signed-in agent, and the way into each repository. */
export class GitHubClient {
  readonly site: Site;
  readonly credentials: Credentials;
  readonly identities: Identities;
  readonly #agent = new Memo<User>();
  readonly #located = new Memo<Located>();
  readonly #denied = new Memo<Map<string, number>>();
  readonly #etags: EtagCache = new Map();

  constructor(readonly context: GitHubContext) {
    const { env, secrets, settings } = context;
    secrets.add(env.GITHUB_TOKEN?.trim());
    this.site = parseSite(env.GITHUB_API_URL);
    this.identities = new Identities(context.intake, (name, id) => this.#readFacts(name, id));
    this.credentials =
      env.GITHUB_APP_ID?.trim() || env.GITHUB_APP_PRIVATE_KEY?.trim()
        ? appCredentials(env, this.site, secrets)
        : tokenCredentials({ env, site: this.site, secrets, cli: async () => (await settings()).config.cli });
  }

  /** The repository of a Ticket or a Trigger, by its lasting name. */
  open(name: string, { signal, maxAgeMs }: OpenOptions = {}): Promise<Repository> {
    const locate = () => this.#requireFound(name, this.identities.byLastingName(name));
    return this.#repository(this.#located.get(name.toLowerCase(), locate, maxAgeMs), signal);
  }

  /** The repository that a name in the settings stands for. */
  openConfigured(name: string, { signal, maxAgeMs }: OpenOptions = {}): Promise<Repository> {
    const locate = async () => {
      const located = await this.#requireFound(name, this.identities.byName(name));
      return this.#located.get(located.name.toLowerCase(), async () => located, 0);
    };
    return this.#repository(this.#located.get(`configured ${name.toLowerCase()}`, locate, maxAgeMs), signal);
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

  async #repository(located: Promise<Located>, signal?: AbortSignal): Promise<Repository> {
    const { name, facts } = await located;
    const { settings, intake, secrets, log } = this.context;
    const { site, credentials } = this;
    const { config } = await settings();
    const account = () => credentials.account((path) => this.#sharedApi(facts.full_name).get(path, User));
    const agent = await this.#agent.get(config.cli, account);
    const denied = await this.#denied.get(name, async () => new Map());
    const onMove = () => this.#located.clear();
    const api = new RepositoryApi({ site, credentials, log, repository: facts.full_name, signal, onMove });
    return { name, facts, api, site, agent, config, denied, intake, secrets, log };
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

  async #requireFound(name: string, search: Promise<Located | undefined>): Promise<Located> {
    const located = await search;
    if (located) return located;
    throw new SetupError(
      'repositoryNotFound',
      `${this.site.api} shows no repository ${name}. Check the name, and that the agent has access: GitHub hides a private repository from others, and from an outside collaborator’s fine-grained token. For Enterprise Server, GITHUB_API_URL ends in /api/v3.`,
    );
  }
}

export function repositoryUnset(): SetupError {
  return new SetupError(
    'repositoryUnset',
    'No repository is set. Set SUPERAGENT_REPOSITORY to owner/name, or name one in the GitHub settings.',
  );
}

const ASK_AGAIN_MS = 600_000;

/** Reads a part of the API that some tokens and servers lack. A denial costs rate limit, so it is remembered. */
export async function ifSupported<T>(
  { denied }: Repository,
  part: string,
  read: () => Promise<T>,
): Promise<T | undefined> {
  if (Date.now() - (denied.get(part) ?? 0) < ASK_AGAIN_MS) return undefined;
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof DeniedError) || ![403, 404].includes(error.status)) throw error;
    denied.set(part, Date.now());
    return undefined;
  }
}
