import type { EvalResult, Candidate, OpenEval, Verdict } from '../../domain/eval/decision.js';
import { blocksThread } from '../../domain/eval/batch.js';
import { gateTrigger } from '../../domain/eval/gate.js';
import { CALLED_OFF, isAllowedPerson, PLAIN_STOP } from '../../domain/eval/routing.js';
import { ignored, checkVerdict } from '../../domain/eval/verdict.js';
import type { TicketRecord } from '../../domain/ticket/record.js';
import { LIVE_STAGES } from '../../domain/ticket/state.js';
import type { Usage } from '../../domain/executor/transcript.js';
import { isMessage, type Trigger } from '../../domain/trigger/trigger.js';
import { askRouterModel } from './router-model.js';
import { evaluateLessons } from '../lessons/remember.js';
import type { Services } from '../services.js';
import type { Roster } from './roster.js';

/** How many of the repository's live Tickets the router is shown, beside the Thread's own. */
const TICKETS_SHOWN = 20;

async function hasOpenRequest({ store }: Services, thread: string): Promise<boolean> {
  const isRequest = ({ candidate, phase }: OpenEval) =>
    candidate.thread === thread && blocksThread(candidate) && phase !== 'decided';
  return (await store.triggers.hasUnrouted(thread)) || (await store.evals.list()).some(isRequest);
}

/** One attempt at an Eval: the gate again, as the Policy may have changed, then the router model. It stores nothing. */
export async function evaluate(
  services: Services,
  roster: Roster,
  candidate: Candidate,
  messages: [Trigger, ...Trigger[]],
  signal: AbortSignal,
): Promise<EvalResult> {
  if (candidate.purpose === 'remember')
    return { strength: 'explicit', ...(await evaluateLessons(services, roster, messages)) };
  if (candidate.purpose !== 'stop' && (await services.store.triggers.calledOff(messages)).size === messages.length)
    return { strength: candidate.strength, checked: ignored(CALLED_OFF) };
  const { policy } = roster;
  const [first] = messages;
  const senders = await Promise.all(messages.map((message) => roster.senders(message)));
  const subscribers = (await services.store.subscriptions.on(candidate.thread)).filter(
    ({ role }) => role !== 'context',
  );
  const admission = gateTrigger(first, await roster.senders(first), subscribers.length > 0, policy);
  if (!admission.strength) return { strength: candidate.strength, checked: ignored(admission.why) };
  const strength = admission.strength === 'inferred' ? 'inferred' : candidate.strength;

  const handedBackBy = isMessage(first) ? first.handedBackBy : undefined;
  const here = subscribers.map(({ ticket }) => ticket).filter(({ state }) => !state.outcome);
  const recent = await services.store.tickets.list(
    { limit: TICKETS_SHOWN },
    { stages: LIVE_STAGES, repository: first.repository },
  );
  const live = [...new Map([...here, ...recent].map((ticket) => [ticket.id, ticket])).values()].filter(
    ({ id }) => id !== handedBackBy,
  );
  const shown = ({ id, title, thread, state, mandate }: TicketRecord) => ({
    id,
    title,
    thread,
    stage: state.stage,
    scope: mandate.scope,
  });
  const question = {
    candidate: { ...candidate, strength },
    messages,
    rules: policy.rules.filter(({ enabled }) => enabled),
    tickets: (candidate.purpose === 'watch' ? here : live).map(shown),
  };
  const { usage, ...verdict }: Verdict & { usage?: Usage } =
    candidate.purpose === 'stop'
      ? { decision: 'stop', reason: PLAIN_STOP.why }
      : await askRouterModel(services, question, signal);

  const checked = checkVerdict(verdict, {
    purpose: candidate.purpose,
    strength,
    policy,
    mayStop: senders.every(isAllowedPerson),
    hasOpenRequest: candidate.purpose === 'stop' && (await hasOpenRequest(services, candidate.thread)),
    here: here.map(({ id }) => id),
    live: live.map(({ id }) => id),
    isFree:
      handedBackBy !== undefined || !subscribers.some(({ role, ticket }) => role === 'own' && !ticket.state.outcome),
  });
  const watched = candidate.purpose === 'watch' ? here.at(-1)?.id : undefined;
  return { strength, verdict, checked, usage, watched };
}
