import { createReadStream, existsSync } from 'node:fs';
import { copyFile, open, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Refusal } from '../domain/failure.js';
import type { Confinement } from './confinement.js';
import { localFailure } from './git-failure.js';
import type { Git } from './git.js';
import type { Mirror } from './mirror.js';

const LINE_BYTES = 100;

/**
 * Arguments: the base's commit, the branch's or nothing, then heads that were merged. Writes HEAD's id on a line, then
 * a bundle of what the mirror lacks. A squash merge leaves the merged commits out of the base, so the later ones are
 * first moved onto it; the made-up commit stands for "all that is in the base or was merged".
 */
const BUNDLE = `base=$1 tip=$2; shift 2
for mark in rebase-merge rebase-apply MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD; do
  [ ! -e ".git/$mark" ] || { echo unfinished; exit 1; }
done
git fetch --quiet --prune origin >&2 || true
for merged; do
  git cat-file -e "$merged" 2> /dev/null || continue
  [ "$(git rev-list --count HEAD "^$base")" != "$(git rev-list --count HEAD "^$base" "^$merged")" ] || break
  old=$(git commit-tree -p "$base" -p "$merged" -m merged "$base^{tree}")
  git rebase --quiet --no-autostash --onto "$base" "$old" >&2 || {
    git rebase --abort 2> /dev/null || true
    echo "replay $(git merge-base HEAD "$merged")"; exit 1
  }
  break
done
head=$(git rev-parse --verify HEAD)
printf '%-${LINE_BYTES - 1}s\\n' "$head"
[ "$(git rev-list --count HEAD --not "$base" $tip)" = 0 ] || git bundle create --quiet - HEAD --not "$base" $tip`;

export interface Wanted {
  base: { name: string; commit: string };
  tip: string | undefined;
  merged: string[];
}

/** Brings the directory's HEAD into `git`, a new repository of the host's. Only data crosses over. */
export async function takeWork(
  confinement: Confinement,
  mirror: Mirror,
  { base, tip, merged }: Wanted,
  git: Git,
  signal: AbortSignal,
): Promise<string> {
  const [answer, bundle] = [join(git.folder, 'answer'), join(git.folder, 'work.bundle')];
  const file = await open(answer, 'w');
  const made = await confinement
    .script(BUNDLE, [base.commit, tip ?? '', ...merged], { outputFile: file.fd, signal })
    .finally(() => file.close());
  const head = (await text(createReadStream(answer, { end: LINE_BYTES - 1 }))).trim();
  if (!made.ok || !/^[0-9a-f]{40}$/.test(head)) throw whyNot(head, git.reason(made.stderr), base.name);
  await writeFile(bundle, createReadStream(answer, { start: LINE_BYTES }));

  await git.run(['init', '--quiet', '--bare', '--template=']);
  await writeFile(join(git.folder, 'objects/info/alternates'), `${join(mirror.path, 'objects')}\n`);
  if (existsSync(join(mirror.path, 'shallow')))
    await copyFile(join(mirror.path, 'shallow'), join(git.folder, 'shallow'));
  if ((await stat(bundle)).size > 0) await git.run(['bundle', 'unbundle', bundle], { signal });
  if ((await git.commit(head)) !== head) throw new Refusal('HEAD moved while it was being published. Publish again.');
  return head;
}

function whyNot(line: string, reason: string, base: string): Error {
  if (line === 'unfinished') {
    return new Refusal('A merge, rebase or cherry-pick is under way. Finish or abort it, then publish again.');
  }
  const last = /^replay ([0-9a-f]{40})$/.exec(line)?.[1];
  if (last) {
    return new Refusal(
      `Your earlier commits were merged, so only the new ones may be published. Commit or stash your changes, run \`git rebase --onto ${quoted(`origin/${base}`)} ${last}\`, resolve any conflict, and publish again.`,
    );
  }
  return localFailure(`git could not read your commits: ${reason}`);
}

/** A name as one word of a command that the model is told to run. */
export function quoted(word: string): string {
  return /^[\w./+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
