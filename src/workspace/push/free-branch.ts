import { findFreeBranchName, type NewBranch } from '../../domain/git/branch.js';
import type { TicketFolder } from '../environment/ticket-folder.js';
import type { Git } from '../git/git.js';

/** The name for a Ticket's new branch, by what the mirror holds. */
export async function chooseBranch(folder: TicketFolder, git: Git, wanted: NewBranch, base: string): Promise<string> {
  const refs = await git.lines(['for-each-ref', '--format=%(refname)', 'refs/heads', 'refs/tags']);
  return findFreeBranchName(wanted, refs, async (branch) => {
    const ref = `refs/heads/${branch}`;
    if (folder.find()?.own.includes((await git.commit(ref)) ?? '')) return true;
    // Another host or a restored backup has no record of the push. Ticket names are unique, so the author decides.
    const byAgent = ['--fixed-strings', `--author=<${folder.spec.author.email}>`, `--since=${wanted.since}`];
    return !!(await git.find(['rev-list', '-n', '1', ...byAgent, ref, `^refs/heads/${base}`, '--']));
  });
}
