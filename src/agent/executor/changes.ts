import { messageOf } from '../../domain/errors.js';
import { findPull } from '../../domain/ticket/state.js';
import { UNKNOWN_SENDER, type Change, type Trigger } from '../../domain/trigger/trigger.js';
import { Roster, type RosterServices } from '../eval/roster.js';
import { forgeFor, type Services } from '../services.js';

/**
 * Leaves out the changes that tell the Executor nothing: its own pushes, and an edit that a later one has replaced.
 * A Source can see a push before its Ticket has recorded it, so this cannot be decided any earlier.
 */
export async function withoutIdleChanges(
  { store }: Pick<Services, 'store'>,
  ticket: number,
  triggers: Trigger[],
): Promise<Trigger[]> {
  const changes = triggers.filter((trigger) => trigger.kind === 'changed');
  if (!changes.length) return triggers;
  const { state } = await store.tickets.get(ticket);
  const isOwnPush = ({ pull, head = '', formerHead = '' }: Change) => {
    const pushed = findPull(state, pull)?.pushed ?? [];
    // A move back to an earlier head of the Ticket's is somebody else's doing.
    return pushed.indexOf(head) > pushed.indexOf(formerHead);
  };
  const latest = new Map(changes.map((change) => [change.message ?? change.id, change]));
  const telling = new Set<Trigger>([...latest.values()].filter((change) => !isOwnPush(change)));
  return triggers.filter((trigger) => trigger.kind !== 'changed' || telling.has(trigger));
}

/** The ids of the changes whose new words are not those of someone whom `followUps` trusts. */
export async function findUntrustedChanges(services: RosterServices, triggers: Trigger[]): Promise<string[]> {
  const worded = triggers.filter(({ text }) => text);
  if (!worded.length) return [];
  const roster = await Roster.load(services);
  const isTrusted = async (change: Trigger) => {
    if (change.sender.bot || change.sender.id === UNKNOWN_SENDER.id) return false;
    // A step does not wait for a Source that is down.
    return roster.trusts(change).catch(() => false);
  };
  const trusted = await Promise.all(worded.map(isTrusted));
  return worded.filter((_, index) => !trusted[index]).map(({ id }) => id);
}

/** Refreshes the mirror if someone else has pushed, so that `git fetch` brings what the Executor is about to be told of. */
export async function fetchPushes(
  services: Pick<Services, 'forges' | 'log' | 'workspaces'>,
  triggers: Trigger[],
  signal: AbortSignal,
): Promise<void> {
  const push = triggers.find((trigger) => trigger.kind === 'conflict' || (trigger.kind === 'changed' && trigger.head));
  if (!push) return;
  try {
    await services.workspaces.refresh(await forgeFor(services, push.repository).remote(push.repository), signal);
  } catch (error) {
    services.log.warn(
      { thread: push.thread, error: messageOf(error) },
      'Could not fetch a push. The next publish will.',
    );
  }
}
