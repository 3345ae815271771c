/**
 * The second half of the migration to checkpoints. Release 0.1.0 kept some things only in Temporal, and saved a Ticket
 * only now and then. This reads its histories and transcripts as data, once, before any new run starts.
 */
import { arrayFromPayloads, defaultPayloadConverter, optionalTsToMs, type Payload } from '@temporalio/common';
import { latestRun, type HistoryEvent, type Runs } from '../../activities/runs.js';
import type { Candidate } from '../../domain/eval/decision.js';
import { finalStatus, MAIN_TRANSCRIPT, subagentTranscript, type CallRef } from '../../domain/executor/step.js';
import { entryKey, parseEntryKey } from '../../domain/executor/transcript.js';
import { ticketPostKey } from '../../domain/ticket/outbox.js';
import type { TicketRecord } from '../../domain/ticket/record.js';
import type { Ending, TicketState, Turn } from '../../domain/ticket/state.js';
import type { Transaction } from '../../store/store.js';
import { ROUTER_ID, SLOTS_ID, ticketIdOf, ticketWorkflowId } from '../../workflows/messages.js';

const OLD_TASK_QUEUE = 'superagent';

interface OldPost {
  number: number;
  say: string | CallRef;
  links?: number[];
  onPull?: number;
}

function decode<Values extends unknown[]>(data: { payloads?: Payload[] | null } | null | undefined): Values {
  return arrayFromPayloads(defaultPayloadConverter, data?.payloads) as Values;
}

/** The history of a workflow that 0.1.0 was running. None, if it has ended or Temporal has lost it. */
async function readHistory({ client }: Runs, workflowId: string): Promise<HistoryEvent[]> {
  const run = await latestRun(client, workflowId);
  if (run?.status.name !== 'RUNNING' || run.taskQueue !== OLD_TASK_QUEUE) return [];
  return (await client.workflow.getHandle(workflowId, run.runId).fetchHistory()).events ?? [];
}

function signalled<Value>(event: HistoryEvent, name: string): Value[] {
  const signal = event.workflowExecutionSignaledEventAttributes;
  return signal?.signalName === name ? decode<Value[]>(signal.input) : [];
}

/** Every Eval that was open at some time in the router's run. */
function findEvals(events: HistoryEvent[]): Candidate[] {
  return events.flatMap((event) => {
    const [carried = []] = decode<[Candidate[]?]>(event.workflowExecutionStartedEventAttributes?.input);
    const [result] = decode<[{ candidates?: Candidate[] }?]>(event.activityTaskCompletedEventAttributes?.result);
    return [...carried, ...(result?.candidates ?? []), ...signalled<Candidate>(event, 'evaluate')];
  });
}

/** When each request for a slot, named `ticket:queuing`, was first made. */
function findQueueTimes(events: HistoryEvent[]): Map<string, number> {
  const times = events.flatMap((event) => {
    const at = optionalTsToMs(event.eventTime) ?? 0;
    const [carried] = decode<[{ queue: { key: string }[] }?]>(event.workflowExecutionStartedEventAttributes?.input);
    const requests = [...(carried?.queue ?? []), ...signalled<{ key: string }>(event, 'request')];
    return requests.map(({ key }, index): [string, number] => [key, at - requests.length + index]);
  });
  return new Map(times.reverse());
}

/** The run's last post, unless the Ticket has since waited for anything, or prepared another turn. */
function findLastPost(events: HistoryEvent[]): OldPost | undefined {
  const last = events.findLast(
    (event) =>
      ['post', 'prepare'].includes(event.activityTaskScheduledEventAttributes?.activityType?.name ?? '') ||
      /^(Rest|Wait for)/.test(summaryOfTimer(event)),
  )?.activityTaskScheduledEventAttributes;
  return last?.activityType?.name === 'post' ? decode<[OldPost]>(last.input)[0] : undefined;
}

function summaryOfTimer({ timerStartedEventAttributes, userMetadata }: HistoryEvent): string {
  if (!timerStartedEventAttributes || !userMetadata?.summary) return '';
  return decode<[string]>({ payloads: [userMetadata.summary] })[0];
}

/** The turn with the transcript's last step open. A new run goes through that step again, and finds what is stored. */
async function reopenLastStep(
  store: Transaction,
  { id, state, updatedAt }: TicketRecord,
  turn: Turn,
): Promise<TicketState> {
  const main = { ticket: id, transcript: MAIN_TRANSCRIPT };
  const latest = await store.transcripts.list(main, { limit: 200 });
  // These updates are still in the saved inbox, and will be appended again. No model has read the entry.
  if (latest[0]?.key.startsWith('updates:') && parseEntryKey(latest[0]).step > state.steps)
    await store.transcripts.remove(latest[0].id);
  const answer = latest.find(({ entry }) => entry.role === 'assistant');
  const step = answer ? parseEntryKey(answer).step : 0;
  const savedStep = await store.transcripts.get(main, entryKey.answer(state.steps));
  const wasCounted = !savedStep || savedStep.at <= updatedAt;
  const isOfThisTurn = step > state.steps || (step === state.steps && (turn.steps > 0 || !wasCounted));
  if (answer?.entry.role !== 'assistant' || !isOfThisTurn) return state;

  let steps = turn.steps + step - state.steps - Number(wasCounted);
  // A subagent numbers its steps on from its turn's.
  for (const index of answer.entry.calls.keys()) {
    const call = { ...main, step, index };
    const entries = await store.transcripts.after({ ticket: id, transcript: subagentTranscript(call) }, 0, 2);
    if (entries[1] && !(await store.transcripts.get(main, entryKey.result(call))))
      steps = parseEntryKey(entries[1]).step - 2;
  }
  const open = { ...turn, prepared: true, steps: Math.max(0, steps), step: { calls: null, done: 0, ending: null } };
  return { ...state, steps: step, turn: open };
}

/** How the turn ended, if the post was its final one. */
async function findEnding(store: Transaction, { say, onPull }: OldPost): Promise<Ending | undefined> {
  if (typeof say === 'string')
    return onPull ? undefined : { status: say.startsWith('This failed') ? 'failed' : 'blocked', say };
  const result = (await store.transcripts.get(say, entryKey.result(say)))?.entry;
  const status = result?.role === 'tool' ? finalStatus(result.outcome.effect) : undefined;
  return status && { status, say };
}

async function importTicket(
  store: Transaction,
  ticket: TicketRecord,
  events: HistoryEvent[],
  queue: Map<string, number>,
): Promise<TicketState> {
  const { id, state: saved } = ticket;
  let state = saved.turn ? await reopenLastStep(store, ticket, saved.turn) : saved;
  state = { ...state, queuedAt: queue.get(`${id}:${state.queuings}`) ?? state.queuedAt };

  const key = ticketPostKey(id, state.posts);
  const [post, claim] = [findLastPost(events), await store.effects.get(key)];
  if (post?.number === state.posts) {
    // 0.1.0 saved nothing while it posted, so a turn that was saved later is the next one.
    const isSavedSince = claim && claim.claimedAt.toISOString() < ticket.updatedAt;
    const ending = state.turn && !isSavedSince && (await findEnding(store, post));
    if (state.turn && ending) {
      const halt = typeof ending.say === 'string' ? ending.say.slice(0, 1000) : undefined;
      state = { ...state, halt, turn: { ...state.turn, step: null, ending } };
    }
    const owed = { key, to: post.onPull ?? state.replyTo, say: post.say, links: post.links ?? [] };
    if (claim?.result === undefined) state = { ...state, outbox: [owed] };
  } else if (state.turn?.step && state.posts > 0) {
    // With no history to tell, a post that was begun after the last answer is taken for that answer's Report.
    const main = { ticket: id, transcript: MAIN_TRANSCRIPT };
    const answer = await store.transcripts.get(main, entryKey.answer(state.steps));
    if (!claim || (!events.length && answer && claim.claimedAt.toISOString() >= answer.at))
      state = { ...state, posts: state.posts - 1 };
  }

  if (!state.outcome || !events.length) return state;
  // 0.1.0 saved an end before its clean-up. People's messages after the last one that was read are unread.
  const people = await store.subscriptions.appliedFromPeople(id);
  const unread = people.slice(people.indexOf(state.replyTo?.id ?? '') + 1);
  return { ...state, cleanUp: { unread: state.outcome === 'stopped' ? [] : unread } };
}

async function ticketsToImport({ client, store }: Runs): Promise<TicketRecord[]> {
  const ids = new Set(await store.checkpoints.active());
  const query = `WorkflowType = 'ticket' AND ExecutionStatus = 'Running' AND TaskQueue = '${OLD_TASK_QUEUE}'`;
  for await (const { workflowId } of client.workflow.list({ query })) ids.add(ticketIdOf(workflowId) ?? 0);
  const tickets = [];
  for (const id of ids) {
    const ticket = await store.tickets.find(id);
    if (!ticket) continue;
    const { stage, posts } = ticket.state;
    const mayOwePost = posts > 0 && (await store.effects.get(ticketPostKey(id, posts)))?.result === undefined;
    if (mayOwePost || ['queued', 'working', 'ended'].includes(stage)) tickets.push(ticket);
  }
  return tickets;
}

export async function importOldHistories(runs: Runs): Promise<void> {
  if (!(await runs.store.install.get('hasOldHistories'))) return;
  const evals = findEvals(await readHistory(runs, ROUTER_ID));
  const queue = findQueueTimes(await readHistory(runs, SLOTS_ID));
  const tickets: [TicketRecord, HistoryEvent[]][] = [];
  for (const ticket of await ticketsToImport(runs))
    tickets.push([ticket, await readHistory(runs, ticketWorkflowId(ticket.id))]);

  await runs.store.transaction(async (store) => {
    // Two processes may start at once.
    if (!(await store.install.delete('hasOldHistories'))) return;
    for (const [ticket, events] of tickets)
      await store.checkpoints.save(await importTicket(store, ticket, events, queue));
    // Finished Evals are opened again too. Their effects have keys, so nothing is repeated.
    for (const { key, thread, triggers, strength, purpose } of evals) {
      const isDecided = !!(await store.decisionActions.get(key));
      await store.evals.open({ key, thread, triggers, strength, purpose }, isDecided ? 'decided' : 'admitted');
      for (const id of triggers)
        if (!(await store.triggers.routing(id))) await store.triggers.markRouted([id], 'It went to Eval.');
    }
  });
}
