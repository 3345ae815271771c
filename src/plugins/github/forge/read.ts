import { text as readText } from 'node:stream/consumers';
import { PermanentError } from '../../../domain/errors.js';
import { clip } from '../../../domain/text/excerpt.js';
import { inSlice } from '../../../domain/text/time-slices.js';
import { visibleCharacters, visibleText } from '../../../domain/trigger/visible-text.js';
import { toGitHubError } from '../client/errors.js';
import type { Repository } from '../client/github-client.js';
import { readLogTail } from './job-log.js';

const LONGEST = 50_000;
/** What any reader of the repository sees. Its settings, hooks, keys and alerts are not among them. */
const READABLE =
  /^(?:issues|pulls|commits|comments|compare|contents|readme|git|branches|tags|releases|labels|milestones|languages|contributors|check-runs|check-suites|statuses|deployments|actions\/(?:runs|jobs|workflows))(?:\/|$)|^$/;
/** Noise, credentials, and (`source`, `parent`) what belongs to other repositories. */
const DROPPED =
  /^(?!html_url|details_url|target_url)(?:\w*_)?url$|^(?:node_id|_links|reactions|performed_via_github_app|verification|temp_clone_token|body_html|body_text|source|parent)$/;

/** `path` as a path and query under the repository, or a `PermanentError` if it could lead anywhere else. */
export function pathWithin(repository: string, path: string): string {
  const relative = path.trim().replace(/^\/+/, '');
  const prefix = `repos/${repository}/`.toLowerCase();
  const hasPrefix = `${relative}/`.toLowerCase().startsWith(prefix);
  const [own = ''] = (hasPrefix ? relative.slice(prefix.length) : relative).split('#');
  const [, route = '', query] = /^([^?]*)(?:\?(.*))?$/s.exec(own) ?? [];
  const segments = route
    .replace(/(?<!\/)\/+$/, '')
    .split('/')
    .map((segment) => new URLSearchParams(`s=${segment.replace(/[+&]/g, encodeURIComponent)}`).get('s') ?? '');
  const plain = segments.join('/');
  // `owner:branch` in a comparison names a fork.
  const leaves = /(?:^|\/)\.\.?(?:\/|$)|\\|%2e|%2f|%5c|^compare\/.*:/i.test(plain);
  if (leaves || !READABLE.test(plain)) {
    throw new PermanentError(
      `Only ${repository} can be read, by a path under it such as issues/12/comments, pulls/12/files or commits/main.`,
    );
  }
  return segments.map(encodeURIComponent).join('/') + (query ? `?${String(new URLSearchParams(query))}` : '');
}

function forModel(key: string, value: unknown): unknown {
  if (value === null || DROPPED.test(key)) return undefined;
  if (typeof value === 'string') return visibleCharacters(value);
  if (typeof value !== 'object') return value;
  const fields = value as Record<string, unknown>;
  if (fields.encoding === 'base64')
    return { ...fields, encoding: null, content: Buffer.from(String(fields.content), 'base64').toString() };
  return (key && (fields.login ?? fields.full_name)) || value;
}

/** A page can hold a hundred texts in Markdown, so other work goes on between them. */
async function jsonForModel(json: string): Promise<string> {
  const texts: [holder: Record<string, unknown>, key: string, markdown: string][] = [];
  const data: unknown = JSON.parse(json, function (this: Record<string, unknown>, key, value: unknown) {
    if (typeof value === 'string' && ['body', 'summary', 'text'].includes(key)) texts.push([this, key, value]);
    return value;
  });
  for (const [holder, key, markdown] of texts) holder[key] = await inSlice(() => visibleText(markdown));
  return inSlice(() => JSON.stringify(data, forModel) ?? '');
}

export async function read(repository: Repository, path: string): Promise<string> {
  const { name, facts } = repository;
  const usesTodaysName = path.toLowerCase().includes(`repos/${facts.full_name}/`.toLowerCase());
  const within = pathWithin(usesTodaysName ? facts.full_name : name, path);
  const job = /^actions\/jobs\/(\d+)\/logs$/.exec(within)?.[1];
  if (job) return (await readLogTail(repository, job)) ?? 'The log has expired, or the agent may not read it.';

  const { status, headers, data } = await repository.api.request(within, { raw: true });
  if (status >= 300) throw new PermanentError(`${path} leads out of ${repository.name}, so it cannot be read.`);
  const body = data
    ? await readText(data as ReadableStream).catch((error) => Promise.reject(toGitHubError(error, `GET ${path}`)))
    : '';
  const isJson = body && String(headers['content-type']).includes('json');
  const text = isJson ? await jsonForModel(body) : visibleCharacters(body);
  const hasMore = String(headers.link).includes('rel="next"');
  const more = hasMore ? '\n[There is more: ask for the next page with ?page=.]' : '';
  return clip(repository.secrets.mask(text), LONGEST, 'Ask for less, with ?per_page= and &page=.') + more;
}
