import { LIVE_STAGES } from '../../domain/ticket/state.js';
import { createNote } from '../note.js';
import type { Services } from '../services.js';
import { Roster, type RosterServices } from './roster.js';

/** Sends a note to each live Ticket that the latest Policy version affects, once. */
export async function announcePolicy(services: RosterServices & Pick<Services, 'addTriggers'>): Promise<void> {
  const { store } = services;
  const roster = await Roster.load(services);
  const { version, rules } = roster.policy;
  const announced = await store.install.get('announcedPolicy');
  if (announced === version) return;
  const before = await store.policies.get(announced ?? version);
  const live = await store.tickets.inStages(LIVE_STAGES);
  for (const ticket of live.filter(({ mandate }) => mandate.policyVersion < version)) {
    const changes = ticket.mandate.rules.flatMap((id) => {
      const [old, rule] = [before?.rules ?? [], rules].map(
        (list) => list.find((one) => one.id === id && one.enabled)?.instructions,
      );
      return old === rule ? [] : [rule ? `The rule ${id} now reads: ${rule}` : `The rule ${id} is no longer in force.`];
    });
    if (!(await roster.mandateHolds(ticket)))
      changes.push(`${ticket.mandate.requester} could no longer start this work.`);
    const text = `The Policy has changed. ${changes.join(' ')} Your Mandate stands; weigh this before you go further.`;
    if (changes.length)
      await services.addTriggers([createNote(ticket, `policy:${version}:${ticket.id}`, 'Policy', text)]);
  }
  await store.install.set('announcedPolicy', version);
}
