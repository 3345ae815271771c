/** The host's git steps in a Ticket's directory. None needs it to be clean, and none loses an uncommitted change. */
import { quote } from 'shell-quote';
import { PermanentError } from '../../domain/errors.js';
import { oneLine } from '../../domain/text/shorten.js';
import { localFailure } from '../git/errors.js';
import type { Confinement } from '../sandbox/confinement.js';
import { assertNoUnfinishedMerge, CHECK_UNFINISHED_MERGE } from './bundle.js';

/**
 * Arguments: two commits, then paths that differ between them. Brings each file from the first to the second, and
 * merges where it has uncommitted changes. A file that only git's line-end rules call changed has none.
 */
const MOVE_FILES = `old=$1 new=$2; shift 2
export GIT_LITERAL_PATHSPECS=1
for path; do
  was=$(git rev-parse -q --verify "$old:$path" || true)
  if [ -L "./$path" ] || [ ! -f "./$path" ] ||
    [ "$was" = "$(git hash-object --no-filters -- "$path")" ] || [ "$was" = "$(git hash-object -- "$path")" ]; then
    git restore -q --source="$new" --staged --worktree -- "$path" && continue
  fi
  git reset -q "$new" -- "$path"
  [ -f "./$path" ] || continue
  git cat-file --filters "$old:$path" > "$TMPDIR/old" || true
  git cat-file --filters "$new:$path" > "$TMPDIR/new" &&
    git merge-file -q -L uncommitted -L before -L base "./$path" "$TMPDIR/old" "$TMPDIR/new" || echo "$path"
done`;

/**
 * Arguments: the base's commit, the script above, then commits that were merged, of which the directory may lack
 * some. The made-up commit stands for "all that is in the base or was merged". The rebase runs in a repository
 * that shares the objects and checks out no file. Writes a word on a line, then the files that did not merge.
 */
const REPLAY = `base=$1 move=$2; shift 2
head=$(git rev-parse --verify HEAD) merged=
for commit; do ! git cat-file -e "$commit" 2> /dev/null || merged="$merged $commit"; done
[ "$(git rev-list --count "$head" "^$base")" != "$(git rev-list --count "$head" --not "$base" $merged)" ] || exit 0
old=$(git commit-tree -p "$base" $(printf -- '-p %s ' $merged) -m merged "$base^{tree}")
git init --quiet --template= "$TMPDIR/replay"
[ ! -e .git/shallow ] || cp .git/shallow "$TMPDIR/replay/.git"
new=$(
  export GIT_OBJECT_DIRECTORY="$PWD/.git/objects"
  cd "$TMPDIR/replay" && mkdir .git/info && echo '!/*' > .git/info/sparse-checkout &&
    printf '[core]\\nsparseCheckout\\n[gc]\\nauto = 0\\n[maintenance]\\nauto = false\\n' >> .git/config &&
    git checkout --quiet --detach "$head" >&2 && git rebase --quiet --onto "$base" "$old" >&2 && git rev-parse HEAD
) || {
  [ ! -e "$TMPDIR/replay/.git/REBASE_HEAD" ] || echo "conflict $(git merge-base "$head" $merged)"
  exit 1
}
echo moved
git update-index -q --refresh >&2 || true
git read-tree -m -u "$head" "$new" 2> /dev/null ||
  git diff-tree -r -z --name-only --no-renames "$head" "$new" | xargs -0 sh -ec "$move" move "$head" "$new" 2> /dev/null
git update-ref -m 'publish: onto the base' HEAD "$new" "$head"`;

/**
 * A squash or a rebase leaves the merged commits out of the base, so this moves the later ones onto it. Gives what the
 * Executor must be told, if anything.
 */
export async function replayOntoBase(
  confinement: Confinement,
  base: { name: string; commit: string },
  merged: string[],
  signal: AbortSignal,
): Promise<string | undefined> {
  const args = [base.commit, MOVE_FILES, ...new Set(merged)];
  const { ok, stdout, stderr } = await confinement.script(`${CHECK_UNFINISHED_MERGE}\n${REPLAY}`, args, { signal });
  const { secrets } = confinement.folder.host;
  const [word = '', ...unmerged] = stdout.trim().split('\n');
  assertNoUnfinishedMerge(word);
  const last = /^conflict ([0-9a-f]{40})$/.exec(word)?.[1];
  if (last) {
    throw new PermanentError(
      `Your earlier commits were merged, so only the new ones may be published, and they conflict with ${base.name}. Run \`git rebase --onto ${quote([`origin/${base.name}`])} ${last} --autostash\`, resolve the conflict, and publish again.`,
    );
  }
  if (!ok) throw localFailure(`git could not move your commits onto the base: ${oneLine(secrets.mask(stderr), 2000)}`);
  if (unmerged.length === 0) return undefined;
  return `Your branch was moved onto ${base.name}, which conflicts with your uncommitted changes to ${oneLine(secrets.mask(unmerged.join(', ')), 500)}. They are still there, between conflict markers where git could set them.`;
}
