import { PermanentError } from '../../domain/errors.js';
import { cut, oneLine } from '../../domain/text/shorten.js';
import type { Confinement } from '../sandbox/confinement.js';

const LONGEST_PATCH = 1_000_000;

/** Stages everything in a copy of the index, so that new files show and the Executor's own index stays as it is. */
const DIFF = `git fetch --quiet --prune origin || true
fork=$(git merge-base HEAD "refs/remotes/origin/$1")
export GIT_INDEX_FILE="$TMPDIR/index"
cp -p .git/index "$GIT_INDEX_FILE" || true
git add --all --ignore-errors || true
git diff-index --cached --patch --find-renames --no-ext-diff "$fork" | head -c ${4 * LONGEST_PATCH}`;

const UNPUSHED = `git fetch --quiet --prune origin || true
changes=$(git status --porcelain --untracked-files=normal)
printf %.1s "$changes"
git rev-list -n 1 --ignore-missing HEAD --branches refs/stash --not --remotes=origin "$@"`;

export async function diff(confinement: Confinement, base: string): Promise<string> {
  const { ok, stdout, stderr } = await confinement.script(DIFF, [base]);
  const { secrets } = confinement.folder.host;
  if (!ok) throw new PermanentError(`The work cannot be compared with ${base}: ${oneLine(secrets.mask(stderr), 500)}`);
  return cut(secrets.mask(stdout).replaceAll('\0', ''), LONGEST_PATCH, '\n[… The rest of the patch is left out.]\n');
}

/** A commit that was once pushed is safe, even if a squash merge deleted its branch. True if git fails. */
export async function hasUnpushedWork(confinement: Confinement): Promise<boolean> {
  const { ok, stdout } = await confinement.script(UNPUSHED, confinement.folder.record.published);
  return !ok || stdout !== '';
}
