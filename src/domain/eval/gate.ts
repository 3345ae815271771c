import { AdmissionRow, type Policy } from '../settings/policy.js';
import type { Mandate, Strength } from '../ticket/mandate.js';
import { sourceName } from '../trigger/thread.js';
import { isMessage, type Trigger } from '../trigger/trigger.js';

/** What the Policy's lists say of an account, matched by its id. */
export interface Standing {
  bot: boolean;
  allowed: boolean;
  listedBot: boolean;
  reviewer: boolean;
}

/** The author and, where someone else edited the message, the editor. */
export type Senders = [Standing, ...Standing[]];

export interface Admission {
  strength: Strength | null;
  why: string;
}

/** All that the gate may know. A message's text is not part of it. */
export interface GateFacts {
  senders: Senders;
  addressed: boolean;
  /** The `observe…` switch of the Trigger's scope. */
  observed: boolean;
  hasTicket: boolean;
  row: AdmissionRow;
  mode: Policy['mode'];
}

const rank = ({ strength }: Admission): number => [null, 'inferred', 'explicit'].indexOf(strength);

function admitByTable(cell: keyof AdmissionRow, { row, addressed, observed }: GateFacts): Admission {
  if (!addressed && !observed)
    return { strength: null, why: 'It does not address the agent, and its scope is not observed.' };
  const who = {
    listedUnaddressed: 'on a list',
    unlistedAddressed: 'not on the allowed list',
    unlistedUnaddressed: 'not on the allowed list',
  };
  const why = `The sender is ${who[cell]}, and the admission table's ${cell} says ${row[cell]}.`;
  return { strength: row[cell] === 'ignore' ? null : row[cell], why };
}

function admit(sender: Standing, facts: GateFacts): Admission {
  const { addressed, hasTicket, row } = facts;
  if (sender.bot || sender.listedBot) {
    if (!sender.listedBot) return { strength: null, why: 'The sender is a bot that is not on the bot list.' };
    return addressed
      ? { strength: 'inferred', why: 'A listed bot addressed the agent.' }
      : admitByTable('listedUnaddressed', facts);
  }
  if (sender.allowed) {
    if (addressed) return { strength: 'explicit', why: 'An allowed person addressed the agent.' };
    if (hasTicket) return { strength: 'explicit', why: 'An allowed person wrote on a Thread that has a Ticket.' };
    return admitByTable('listedUnaddressed', facts);
  }
  if (hasTicket && !(addressed && row.unlistedAddressed === 'explicit')) {
    return { strength: 'inferred', why: 'Someone who is not on the allowed list wrote on a Thread that has a Ticket.' };
  }
  return admitByTable(addressed ? 'unlistedAddressed' : 'unlistedUnaddressed', facts);
}

/** How strongly a Trigger asks for work, if at all. An edited message is as strong as the weaker of its senders. */
export function gate(facts: GateFacts): Admission {
  const weakest = facts.senders.map((sender) => admit(sender, facts)).reduce((a, b) => (rank(b) < rank(a) ? b : a));
  if (weakest.strength !== 'inferred' || facts.mode !== 'off') return weakest;
  return { strength: null, why: `${weakest.why} That makes it inferred, and the accept mode is off.` };
}

const NOBODY: Standing = { bot: false, allowed: false, listedBot: false, reviewer: false };

export function gateTrigger(trigger: Trigger, senders: Senders, hasTicket: boolean, policy: Policy): Admission {
  const row = AdmissionRow.parse(policy.sources[sourceName(trigger.thread)]?.admission[trigger.scope] ?? {});
  const facts = { row, observed: trigger.observed, mode: policy.mode };
  if (isMessage(trigger)) return gate({ ...facts, senders, hasTicket, addressed: trigger.addressee === 'agent' });
  // A check has no sender, so it counts as an unlisted sender who does not address the agent.
  const isBrokenDefaultBranch = trigger.kind === 'check' && trigger.result === 'failed' && !trigger.pull;
  if (isBrokenDefaultBranch) return gate({ ...facts, senders: [NOBODY], hasTicket: false, addressed: false });
  return { strength: null, why: 'An event of this kind starts no work.' };
}

/** Whether today's Policy would still let the requester start this work. */
export function mandateHolds(mandate: Mandate, request: Trigger, senders: Senders, policy: Policy): boolean {
  const observed = { ...request, observed: true };
  const admission = gateTrigger(observed, senders, true, policy);
  if (admission.strength === 'explicit' || mandate.strength === 'explicit') return admission.strength === 'explicit';
  const underRule = policy.rules.some(({ id, enabled }) => enabled && mandate.rules.includes(id));
  return gateTrigger(observed, senders, false, policy).strength !== null && policy.mode === 'auto' && underRule;
}
