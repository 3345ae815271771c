/**
 * Whether an entry covers `path`. An entry is a file or folder from the repository's root, where `*` stands for
 * part of a name and `**` for any folders. Case does not count, since on some file systems it does not.
 */
export function isProtectedPath(path: string, entries: string[]): boolean {
  const names = splitPath(path);
  return entries.some((entry) => covers(splitPath(entry.replaceAll('\\', '/')), names, true));
}

function splitPath(path: string): string[] {
  const names = path.normalize().toLowerCase().split('/');
  return names.filter((name) => name !== '' && name !== '.');
}

function covers([pattern, ...patterns]: string[], names: string[], literal: boolean): boolean {
  if (pattern === undefined) return true;
  // A link in the place of a protected folder's parent would replace that folder.
  if (names[0] === undefined) return literal;
  if (pattern === '**') return names.some((_, skipped) => covers(patterns, names.slice(skipped), false));
  const source = pattern.replace(/[.+?^${}()|[\]\\]/g, '\\$&').replace(/\*+/g, '.*');
  if (!new RegExp(`^${source}$`, 's').test(names[0])) return false;
  return covers(patterns, names.slice(1), literal && !pattern.includes('*'));
}

/** Files that define what CI runs on a push. A Forge's plug-in adds the paths of its own CI. */
export const CI_PATHS = [
  '.gitlab-ci.yml',
  '.circleci/',
  '.buildkite/',
  '.woodpecker*',
  '.drone.yml',
  '.travis.yml',
  'azure-pipelines.yml',
  'Jenkinsfile',
];

/** Adds the local actions (`uses: ./folder`) that protected files name, since CI runs those too. */
export function withLocalActions(entries: string[], uses: { path: string; line: string }[]): string[] {
  const named = uses
    .filter(({ path }) => isProtectedPath(path, entries))
    .flatMap(({ line }) => [...line.matchAll(/\buses["']?: *(?:"\.\/([^"]*)|'\.\/([^']*)|\.\/([^\s,}]*))/g)])
    .map(([, ...folder]) => folder.join(''))
    // A repository that is itself an action is mostly ordinary code.
    .flatMap((folder) => (splitPath(folder).length > 0 ? folder : ['action.yml', 'action.yaml']));
  const more = [...new Set(named)].filter((entry) => !entries.includes(entry));
  return more.length > 0 ? withLocalActions([...entries, ...more], uses) : entries;
}
