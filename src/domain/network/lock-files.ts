/** Where a repository's lock files say that its packages come from. */
import { parseGoDomains, parseSourceUrl, type PackageSources } from './package-sources.js';

/**
 * By the file's name, the fields that hold a download's address. Lock files also list home pages and funding links,
 * which any package's author chooses, so no other address counts.
 */
const FIELDS: [file: RegExp, field: RegExp][] = [
  [/^(package-lock|npm-shrinkwrap)\.json$/, /"resolved"\s*:\s*"([^"]+)"/g],
  [/^yarn\.lock$/, /^ +(?:resolved "?|resolution: "@?[^@"]+@)([^\s"]+)/gm],
  [/^pnpm-lock\.yaml$/, /\b(?:tarball|repo): '?([^\s',}]+)/g],
  [/^bun\.lock$/, /\["[^"\n]+", "([^"]+)"/g],
  [/^(uv|poetry|pdm)\.lock$|^pylock(\..+)?\.toml$/, /\b(?:url|registry|index|git) = "([^"]+)"/g],
  [/^Pipfile\.lock$/, /"(?:url|git|file)"\s*:\s*"([^"]+)"/g],
  [
    /^requirements.*\.txt$/,
    /^(?:(?:-[ief]|--(?:extra-)?index-url|--find-links)[ =]*|[\w.,[\]-]+ *@ *)?(\S+:\/\/\S+)/gm,
  ],
  [/^\.gitmodules$/, /^[ \t]*url\s*=\s*(\S+)/gm],
  [/^Cargo\.lock$/, /^source = "((?:sparse|git)\+[^"]+)"/gm],
  [/^Gemfile\.lock$|^gems\.locked$/, /^ {2}remote: (\S+)/gm],
  [/^composer\.lock$/, /"(?:dist|source)"\s*:\s*\{\s*"type"\s*:\s*"\w+",\s*"url"\s*:\s*"([^"]+)"/g],
  [/^(pixi\.lock|conda-lock\.yml)$/, /^[ -]*(?:url|conda|pypi): (\S+)/gm],
];

/** A package's archive as npm's registries lay it out. */
const REGISTRY_ARCHIVE = /^(?=.*\/-\/).*\.tgz$/;

export function isLockFile(path: string): boolean {
  return !/(^|\/)node_modules\//.test(path) && (fileName(path) === 'go.sum' || addressPattern(path) !== undefined);
}

export function lockedSources(
  files: { path: string; text: string }[],
  codeHosts: Record<string, string[]>,
): PackageSources {
  const addresses = files.flatMap(({ path, text }) => {
    const field = addressPattern(path);
    return field ? [...text.replace(/^\uFEFF/, '').matchAll(field)].map(([, address = '']) => address) : [];
  });
  const all = addresses.flatMap((address) => sshToHttps(address, codeHosts)).flatMap(toSources);
  const sources = new Map(all.map((source) => [`${source.kind} ${source.url}`, source]));
  const sums = files.filter(({ path }) => fileName(path) === 'go.sum');
  return { sources: [...sources.values()], goDomains: [...new Set(sums.flatMap(({ text }) => parseGoDomains(text)))] };
}

/** A sandbox has no SSH, so such a repository is asked for over HTTPS. npm takes its archive where the host has one. */
function sshToHttps(address: string, codeHosts: Record<string, string[]>): string[] {
  const [, host, path] = /^(?:(?:git\+)?ssh:\/\/)?git@([^/:]+)[/:](.+)/.exec(address) ?? [];
  if (!host) return [address];
  return [host, ...(Object.hasOwn(codeHosts, host) ? codeHosts[host]! : [])].map((name) => `https://${name}/${path}`);
}

/** Hosts of code and files have many tenants, so there only the owner's part, the path's first, is opened. */
function toSources(address: string): PackageSources['sources'] {
  const url = parseSourceUrl(address);
  if (!url) return [];
  const [owner, ...rest] = url.pathname.split('/').filter(Boolean);
  const isRegistry = rest.length === 0 || REGISTRY_ARCHIVE.test(url.pathname);
  return [{ url: isRegistry ? `${url.origin}/` : `${url.origin}/${owner}/`, kind: 'locked' }];
}

function fileName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

function addressPattern(path: string): RegExp | undefined {
  // Projects also keep a folder of them: `requirements/dev.txt`.
  const name = fileName(path.replace(/(^|\/)requirements\/([^/]+)$/, '$1requirements-$2'));
  return FIELDS.find(([file]) => file.test(name))?.[1];
}
