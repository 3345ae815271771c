import type { z } from 'zod';
import { RetryableError } from '../../../domain/errors.js';
import type { Log } from '../../../ports/log.js';
import { SignInError } from '../../../ports/sign-in.js';
import type { Credentials } from '../auth/credentials.js';
import { DeniedError } from './errors.js';
import type { ApiResponse, RequestOptions, HttpClient } from './http-client.js';
import { parse } from './schemas.js';
import type { Site } from './site.js';

const PAGE = 100;
const TRANSIENT = /rate.?limit|timeout|timed out|unavailable/i;

interface Page<T> {
  url: string;
  etag?: string;
  items: T[];
  next?: string;
}

/** The last response from each endpoint, with its ETag. A 304 for it costs no rate limit. */
export type EtagCache = Map<string, Page<unknown>[]>;

interface Listing<T> {
  query?: Record<string, string>;
  /** Where the list is in an answer that is an object. */
  field?: string;
  /** Any change shows on the first page. */
  newestFirst?: boolean;
  pages?: number;
  /** No page is read after one that has such an item. */
  until?(item: T): boolean;
}

interface Options {
  site: Site;
  credentials: Credentials;
  log: Log;
  repository: string;
  signal?: AbortSignal;
  etags?: EtagCache;
  onMove?: () => void;
}

/** GitHub's API as one repository sees it. A path is under that repository unless it begins with `/`. */
export class RepositoryApi {
  constructor(private readonly context: Options) {}

  get client(): HttpClient {
    return this.context.credentials.client(this.context.repository);
  }

  with(change: Partial<Pick<Options, 'signal' | 'etags'>>): RepositoryApi {
    return new RepositoryApi({ ...this.context, ...change });
  }

  token(): Promise<string> {
    return this.context.credentials.token(this.context.repository);
  }

  request(path: string, call: RequestOptions = {}): Promise<ApiResponse> {
    const url = path.startsWith('/') ? path : `/repos/${this.context.repository}${path && '/'}${path}`;
    return this.#requestWithToken(url, call);
  }

  async get<T>(path: string, shape: z.ZodType<T>): Promise<T> {
    const [known] = this.#recall<T>(path);
    const page = await this.#page(path, known, ({ data }) => ({ items: [parse(shape, data, path)] }));
    this.context.etags?.set(cacheKey(path), [page]);
    return page.items[0] as T;
  }

  async write<T>(method: RequestOptions['method'], path: string, body: object, shape: z.ZodType<T>): Promise<T> {
    return parse(shape, (await this.request(path, { method, body })).data, path);
  }

  /** Reads all pages of a list. An item that does not match `shape` is logged and skipped. */
  async list<T>(path: string, shape: z.ZodType<T>, listing: Listing<T> = {}): Promise<T[]> {
    const known = this.#recall<T>(path);
    const pages: Page<T>[] = [];
    let query: string | undefined = String(new URLSearchParams({ ...listing.query, per_page: String(PAGE) }));
    let read = 0;
    while (query && pages.length < (listing.pages ?? Infinity)) {
      const following = new URLSearchParams(query);
      following.set('page', String(pages.length + 2));
      const page: Page<T> = await this.#page(`${path}?${query}`, known[pages.length], ({ data, headers }) => {
        const found = listing.field ? (data as Record<string, unknown>)[listing.field] : data;
        const items: unknown[] = Array.isArray(found) ? found : [];
        read += items.length;
        // A full page keeps its ETag when another is added after it, and Gitea gives a count in place of a link.
        const more = items.length === PAGE || (items.length > 0 && read < Number(headers['x-total-count']));
        const linked = /\?([^>]*)>; rel="next"/.exec(String(headers.link))?.[1];
        const next = linked ?? (more ? String(following) : undefined);
        return { items: items.flatMap((item) => this.#valid(shape, item, path)), next };
      });
      if (listing.newestFirst && page === known[0]) return known.flatMap(({ items }) => items);
      pages.push(page);
      query = page.items.some((item) => listing.until?.(item)) ? undefined : page.next;
    }
    this.context.etags?.set(cacheKey(path), pages);
    return pages.flatMap(({ items }) => items);
  }

  /** The data of a GraphQL answer, or a `DeniedError`. */
  async graphql<T>(query: string, variables: object, shape: z.ZodType<T>): Promise<T> {
    const body = { query, variables };
    const answer = await this.#requestWithToken(this.context.site.graphql, { method: 'POST', body });
    const { data, errors } = answer.data as { data?: unknown; errors?: { message: string; type?: string }[] };
    // A transient error must not pass for a denial, or an editor's text would keep the author's permissions.
    const passing = errors?.find(({ type, message }) => TRANSIENT.test(`${type} ${message}`));
    if (passing) throw new RetryableError(`GitHub’s GraphQL API did not answer: ${passing.message}`);
    if (errors?.[0]) throw new DeniedError(403, `GitHub’s GraphQL API refused: ${errors[0].message}`);
    return parse(shape, data, 'a GraphQL query');
  }

  async #requestWithToken(url: string, call: RequestOptions): Promise<ApiResponse> {
    const { credentials, repository, signal, onMove } = this.context;
    const token = await this.token();
    try {
      return await this.client.request(url, token, { signal, onMove, ...call });
    } catch (error) {
      // A request that was refused for its token had no effect, so even a write can be made with a new one.
      const renewed = error instanceof SignInError ? await credentials.token(repository, token) : token;
      if (renewed === token) throw error;
      return this.client.request(url, renewed, { signal, onMove, ...call });
    }
  }

  async #page<T>(
    url: string,
    known: Page<T> | undefined,
    read: (answer: ApiResponse) => Omit<Page<T>, 'url'>,
  ): Promise<Page<T>> {
    const etag = known?.url === url ? known.etag : undefined;
    const answer = await this.request(url, { headers: etag ? { 'if-none-match': etag } : {} });
    return known && answer.status === 304 ? known : { url, etag: answer.headers.etag?.toString(), ...read(answer) };
  }

  #valid<T>(shape: z.ZodType<T>, item: unknown, path: string): T[] {
    const result = shape.safeParse(item);
    if (result.success) return [result.data];
    const { log, repository } = this.context;
    log.warn({ repository, path, issue: result.error.issues[0] }, 'Skipped an item from GitHub');
    return [];
  }

  #recall<T>(path: string): Page<T>[] {
    return (this.context.etags?.get(cacheKey(path)) ?? []) as Page<T>[];
  }
}

/** Commit ids are dropped from the key, so that responses for a new head replace those for the old one. */
const cacheKey = (path: string) => path.replace(/[\da-f]{40,}/, '');
