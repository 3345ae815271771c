import type { Candidate, Conclusion } from '../../domain/eval/decision.js';
import { CALLED_OFF } from '../../domain/eval/routing.js';
import { ignored } from '../../domain/eval/settle.js';
import { PermanentError } from '../../domain/errors.js';
import { cut, oneLine } from '../../domain/text/shorten.js';
import { branchOf, freeName, safeName } from '../../domain/ticket/name.js';
import { newPull, newTicketState } from '../../domain/ticket/state.js';
import type { Trigger } from '../../domain/trigger/trigger.js';
import type { Transaction } from '../../store/store.js';
import { storeLessons } from '../lessons/remember.js';
import { forgeFor, type Services } from '../services.js';
import type { Assessment } from './assess.js';
import { Roster } from './roster.js';

interface Finding extends Assessment {
  candidate: Candidate;
  /** The candidate's last Trigger. */
  request: Trigger;
  policyVersion: number;
}

async function addTicket(store: Transaction, finding: Finding, name: string): Promise<number> {
  const { candidate, request, verdict, strength, settlement, policyVersion } = finding;
  const { thread, repository, url, pull } = request;
  const title = oneLine(verdict?.title?.trim() || request.text || name, 120);
  const scope = cut(verdict?.scope?.trim() || title, 2000);
  const mandate = {
    requester: request.sender.login,
    thread,
    url,
    request: candidate.triggers,
    strength,
    scope,
    rules: settlement.rules,
    policyVersion,
  };
  // Evals run side by side, so another may have taken the name since it was chosen.
  const unique = await freeName(name, (taken) => store.tickets.hasName(taken));
  const id = await store.tickets.add(candidate.key, { name: unique, title, repository, thread, mandate });
  await store.subscriptions.add(id, thread, pull ? 'guest' : 'own');
  if (pull)
    await store.checkpoints.save({
      ...newTicketState(id, Date.now()),
      pulls: [newPull({ number: pull, branch: '', own: false })],
    });
  return id;
}

/** The messages wake the Ticket only if `followUps` lets their sender. */
async function attach(
  store: Transaction,
  { candidate, request }: Finding,
  ticket: number,
  trusted: boolean,
): Promise<void> {
  const { thread, pull } = request;
  await store.subscriptions.add(ticket, thread, pull ? 'guest' : 'own');
  await store.subscriptions.addDeliveries(
    ticket,
    candidate.triggers.map((id) => (trusted ? { id, kind: 'person', thread } : { id, kind: 'context', trusted })),
  );
}

function chooseName({ store, forges }: Services, { verdict, request }: Finding): Promise<string> {
  // If the repository refuses us, the Ticket is made all the same: it fails at its first step, and says why.
  const isBranch = (name: string) =>
    forgeFor({ forges }, request.repository)
      .hasBranch(request.repository, branchOf(name))
      .catch((error: unknown) => {
        if (error instanceof PermanentError) return false;
        throw error;
      });
  const isTaken = async (name: string) => (await store.tickets.hasName(name)) || isBranch(name);
  return freeName(safeName(verdict?.name || verdict?.title || ''), isTaken);
}

export async function conclusionOf({ store }: Services, { key }: Candidate): Promise<Conclusion | undefined> {
  return (await store.effects.get<Conclusion>(`eval:${key}`))?.result;
}

/** Stores the Decision, with the Ticket or Subscription that it makes: all of it or none. */
export async function conclude(services: Services, finding: Finding): Promise<Conclusion> {
  const { candidate, request, strength, policyVersion } = finding;
  const { decision } = finding.settlement;
  const chosen = decision === 'accept' ? await chooseName(services, finding) : undefined;
  const trusted = decision === 'attach' && (await (await Roster.today(services)).trusts(request));
  return services.store.transaction(async (store) => {
    // A stop does not wait for the Evals before it, so it is looked for in the transaction that would start work.
    const calledOff = ['accept', 'attach'].includes(decision) && (await store.triggers.calledOff([request])).size > 0;
    const { tickets, line, ...settled } = calledOff ? ignored(CALLED_OFF) : finding.settlement;
    const name = calledOff ? undefined : chosen;
    const ticket = name ? await addTicket(store, finding, name) : tickets[0];
    const conclusion: Conclusion = {
      stop: settled.decision === 'stop' ? tickets : [],
      line: line && oneLine(line, 400),
      interim: settled.awaitsModel,
    };
    if (ticket && name) conclusion.deliver = { ticket, triggers: [] };
    if (ticket && settled.decision === 'attach') {
      await attach(store, finding, ticket, trusted);
      conclusion.deliver = { ticket, triggers: candidate.triggers };
    }
    const payer = ticket ?? finding.watched;
    if (payer && finding.usage) await store.usage.addToTicket(finding.usage, payer);
    await storeLessons(store, finding.lessons);
    const { repository, thread, url, sender, text } = request;
    const about = {
      repository,
      thread,
      url,
      sender: sender.login,
      excerpt: oneLine(text, 200),
      triggers: candidate.triggers,
    };
    const reason = cut(settled.reason, 1000);
    await store.decisions.add(candidate.key, {
      ...about,
      ...settled,
      reason,
      strength,
      purpose: candidate.purpose,
      ticket: ticket ?? null,
      policyVersion,
    });
    await store.effects.finish(`eval:${candidate.key}`, null, conclusion);
    await store.evals.advance(candidate.key, 'decided');
    return conclusion;
  });
}
