import { quote } from 'shell-quote';
import { PermanentError } from '../../domain/errors.js';
import type { Git } from '../git/git.js';
import type { Mirror } from '../git/mirror.js';
import { addedRevisions, type CommitRange } from './content.js';

export interface History {
  branch: string;
  /** Heads that this Ticket pushed, and all the commits that it was the first to push. */
  pushed: string[];
  own: string[];
  /** The heads of the bases that the branch had before. */
  formerBases: string[];
  email: string;
  /** A pushed commit as the Executor's branch has it. */
  localName(commit: string): string;
}

/** Refuses a push that would undo what somebody else did to the branch: add commits, or drop some. */
export async function assertNoWorkLost(git: Git, mirror: Mirror, range: CommitRange, history: History): Promise<void> {
  const { head, base, tip } = range;
  if (!tip) return;
  const remoteBranch = quote([`origin/${history.branch}`]);

  if (tip !== history.pushed.at(-1)) {
    const reflog = await mirror.git.lines(['rev-list', '--walk-reflogs', '-n', '500', `refs/heads/${history.branch}`]);
    const former = [...reflog, ...history.pushed].map((commit) => `^${commit}\n`).join('');
    const list = ['rev-list', '--topo-order', '--ignore-missing', ...addedRevisions(range)];
    const unseen = new Set(await git.lines([...list, '--stdin'], { input: former }));
    const dropped = (await git.lines(list)).find((commit) => !unseen.has(commit));
    if (dropped) {
      throw new PermanentError(
        `Nothing was pushed: somebody rewrote ${history.branch}, and your HEAD would bring back commits that they dropped. Do not merge. Replay only your own new commits with \`git fetch origin && git rebase --onto ${remoteBranch} ${history.localName(dropped)} --autostash\`, then publish again.`,
      );
    }
  }

  // A head that was pushed may have others' commits under it, so each commit must be the Ticket's own.
  const format = ['--no-commit-header', '--format=%H %ce'];
  const overwritten = await git.lines(['rev-list', ...format, tip, '--not', head, base, ...history.formerBases]);
  const own = new Set(history.own);
  const isOwn = ([commit = '', email]: string[]): boolean =>
    own.has(commit) || (history.pushed.includes(commit) && email === history.email);
  if (overwritten.every((line) => isOwn(line.split(' ')))) return;
  throw new PermanentError(
    `Nothing was pushed: ${history.branch} has commits by somebody else that your HEAD lacks. Run \`git fetch origin && git merge ${remoteBranch}\`, check the result, and publish again.`,
  );
}
