import { z } from 'zod';
import { PermanentError } from '../../domain/errors.js';
import { describeNewBranch, type NewBranch } from '../../domain/git/branch.js';
import { oneLine } from '../../domain/text/shorten.js';
import type { TicketRecord } from '../../domain/ticket/record.js';
import { findPull } from '../../domain/ticket/state.js';
import { issueNumber, threadLabel } from '../../domain/trigger/thread.js';
import type { Pull } from '../../ports/forge.js';
import { publicKey } from '../post.js';
import { forgeFor, loadWorkspace, type Services } from '../services.js';
import { writeOnce } from '../write-once.js';
import { defineTool } from './tool.js';

/** Where work goes: to an open pull request's branch, or to a new branch. */
interface Target {
  branch: string | NewBranch;
  base: string;
  pull?: Pull;
  after?: string;
}

/** Reads the latest pull request again, since it may have been merged or closed meanwhile. */
async function chooseTarget(
  { forges, store }: Pick<Services, 'forges' | 'store'>,
  ticket: TicketRecord,
  defaultBranch: string,
): Promise<Target> {
  const { pulls } = ticket.state;
  const known = pulls.at(-1);
  const pull = known && (await forgeFor({ forges }, ticket.repository).pull(ticket.repository, known.number));
  if (pull?.fork && !(await store.settings.get('executor')).publishForks) {
    throw new PermanentError(
      'This pull request is from a fork, and publishForks is off. Put what you would change in your answer.',
    );
  }
  if (pull?.state === 'open' && !pull.fork) return { branch: pull.branch, base: pull.base, pull };
  if (pull?.state === 'closed' && known?.state === 'open') {
    throw new PermanentError(
      `#${pull.number} has just been closed without being merged, so nothing was pushed. Report where the work stands.`,
    );
  }
  const branch = describeNewBranch(ticket);
  return { branch, base: pull?.base ?? defaultBranch, after: pull?.state === 'merged' ? pull.head : undefined };
}

function describeOrigin({ thread, mandate }: TicketRecord): string {
  return `Requested in ${issueNumber(thread) ? threadLabel(thread) : mandate.url || `\`${thread}\``}.`;
}

export const publish = defineTool({
  name: 'publish',
  description: 'Push what is committed, and open the pull request or update it.',
  parameters: z.object({ title: z.string().trim().min(1), body: z.string(), draft: z.boolean().nullish() }),
  summarize: ({ title }) => title,
  async run({ title, body, draft }, { services, ticket, callKey, signal }) {
    const { store, secrets } = services;
    const { id, repository, state } = ticket;
    const forge = forgeFor(services, repository);
    const remote = await forge.remote(repository);
    const { pull: existing, ...target } = await chooseTarget(services, ticket, remote.defaultBranch);
    const known = findPull(state, existing?.number);
    const own = known?.own ?? true;
    // The Ticket's own branch is not checked here: the Forge refuses the push if one of its rules forbids it.
    const guestBranch = own ? undefined : existing?.branch;
    if (guestBranch && (guestBranch === remote.defaultBranch || (await forge.isProtected(repository, guestBranch)))) {
      throw new PermanentError(
        `${guestBranch} is a default or protected branch, and is never pushed to. Put what you would change in your answer.`,
      );
    }

    const workspace = await loadWorkspace(services, ticket);
    const push = { remote, ...target, pushed: known?.pushed ?? [] };
    const { branch, head, previous, note } = await workspace.push(push, signal);
    signal.throwIfAborted();

    const text = {
      key: publicKey(services, `pull:${id}:${branch}`),
      title: oneLine(secrets.mask(title), 250),
      body: `${describeOrigin(ticket)}\n\n${secrets.mask(body)}`,
      draft: draft ?? undefined,
    };
    if (existing && own) await forge.updatePull(repository, existing.number, text);
    const find = () =>
      forge.findPull(repository, branch).then((found) => (found?.state === 'open' ? found : undefined));
    const send = async (request: AbortSignal) =>
      (await find()) ?? forge.openPull(repository, { ...text, branch, base: target.base }, request);
    const pull =
      existing ?? (await writeOnce(store.effects, { key: `pull:${callKey}`, ticket: id, send, find }, signal));
    if (own) await store.subscriptions.add(id, forge.threadName(repository, pull.number), 'own');

    return {
      text: `Pushed ${head.slice(0, 10)} to ${branch}. The pull request is #${pull.number}: ${pull.url}${note ? `\n${note}` : ''}`,
      effect: { kind: 'published', pull: pull.number, branch, own, head, previous },
    };
  },
});
