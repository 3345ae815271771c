/** Reads the branches of a Ticket's directory. The Executor can write all of this, so it grants nothing. */
import { oneLine } from '../../domain/text/shorten.js';
import type { LocalState, PullCommits } from '../../ports/workspace.js';
import type { Confinement } from '../sandbox/confinement.js';
import { localFailure } from './errors.js';

const FILES_NAMED = 20;

/** Where there are too many new files to name, a new folder stands for those in it. */
const STATE = `head=$(git rev-parse --verify HEAD)
echo "head $head $(git symbolic-ref --quiet HEAD || true)"
git for-each-ref --format='%(refname)' refs/heads | while read -r ref; do
  echo "branch $ref" $(git rev-list --walk-reflogs -n 200 "$ref" --)
done
status() { git -c core.quotePath=false status --porcelain --no-renames --ignore-submodules=dirty "$1" > "$TMPDIR/status"; }
status --untracked-files=all
[ "$(wc -l < "$TMPDIR/status")" -le ${FILES_NAMED} ] || status --untracked-files=normal
echo "count" $(wc -l < "$TMPDIR/status")
head -n ${FILES_NAMED} "$TMPDIR/status" | sed 's/^.../file /'`;

/** Arguments: a list of revisions to leave out, then heads. A HEAD that only lies behind a head is not built on it. */
const BUILDS_ON = `git fetch --quiet --prune origin >&2 || true
except=$1; shift; set -f
for head; do
  fork=$(git merge-base HEAD "$head" 2> /dev/null) || continue
  [ "$fork" != "$(git rev-parse HEAD)" ] || [ "$fork" = "$(git rev-parse "$head")" ] || continue
  git rev-list -n 1 --ignore-missing "$fork" --not $except --
done`;

/** Arguments: commits to leave out. A detached HEAD is listed only for what no branch has. */
const UNPUBLISHED = `git for-each-ref --format='%(refname)' refs/heads | while read -r ref; do
  [ -z "$(git rev-list -n 1 --ignore-missing "$ref" --not --remotes=origin "$@" --)" ] || echo "\${ref#refs/heads/}"
done
[ -z "$(git rev-list -n 1 --ignore-missing HEAD --not --branches --remotes=origin "$@" --)" ] || echo HEAD`;

async function readLines(confinement: Confinement, script: string, args: string[], signal?: AbortSignal) {
  const { ok, stdout, stderr } = await confinement.script(script, args, { signal });
  if (ok) return stdout.split('\n').filter(Boolean);
  throw localFailure(`git could not read your commits: ${oneLine(confinement.folder.host.secrets.mask(stderr), 2000)}`);
}

export async function readLocalState(confinement: Confinement, signal: AbortSignal): Promise<LocalState> {
  const lines = await readLines(confinement, STATE, [], signal);
  const values = (word: string) =>
    lines.flatMap((line) => (line.startsWith(`${word} `) ? line.slice(word.length + 1) : []));
  const nameOf = (ref: string) => ref.replace(/^refs\/heads\//, '');
  const [head = '', current = ''] = values('head')[0]?.split(' ') ?? [];
  const branches = values('branch').map((line) => {
    const [ref = '', ...heads] = line.split(' ');
    return { name: nameOf(ref), heads };
  });
  const uncommitted = { files: values('file'), count: Number(values('count')[0]) };
  return { head, branch: nameOf(current) || undefined, branches, uncommitted };
}

export async function buildsOn(
  confinement: Confinement,
  { branch, heads, base, baseHeads }: PullCommits,
  signal: AbortSignal,
): Promise<boolean> {
  const args = [[`refs/remotes/origin/${base}`, ...baseHeads].join(' '), `refs/remotes/origin/${branch}`, ...heads];
  return (await readLines(confinement, BUILDS_ON, args, signal)).length > 0;
}

export function listUnpublishedBranches(confinement: Confinement, except: string[]): Promise<string[]> {
  const { published, start } = confinement.folder.record;
  return readLines(confinement, UNPUBLISHED, [...published, ...(start ? [start] : []), ...except]);
}
