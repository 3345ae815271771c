// Short ways to apply one rule to a Ticket's state. Which rule is due is the workflow's matter: see test/workflows.
import { Limits } from '../../../src/domain/settings/limits.js';
import { addInput, findWakingInputs } from '../../../src/domain/ticket/inbox.js';
import { recordEnding, endTurn } from '../../../src/domain/ticket/stage.js';
import { newTicketState } from '../../../src/domain/ticket/state.js';
import { applyStepProgress, beginStep, beginTurn, recordAnswer, recordCall } from '../../../src/domain/ticket/turn.js';

export const limits = Limits.parse({});

const CALL = { ticket: 1, transcript: 'main', step: 1, index: 0 };

const headOf = ({ pulls }) => pulls[0]?.pushed.at(-1) ?? 'h0';

/** By default, an input is about the latest head of pull request 2. */
export const receive = (state, input) =>
  addInput(state, { id: 't', thread: 'here', pull: 2, head: headOf(state), ...input });

export const isWoken = (state) => findWakingInputs(state, limits).length > 0;

/** The model has answered a step. `pendingUpdates` is what it read. */
export function step(before) {
  const state = beginStep(before, limits);
  return applyStepProgress(state, recordAnswer(state.turn, ['a call'], 0));
}

export const firstStep = (state) => step(beginTurn(state, limits, 0));

export const withEffect = (state, effect) => applyStepProgress(state, recordCall(state.turn, CALL, { effect }, 0));

export function push(state, own = true) {
  const previous = headOf(state);
  const head = `h${Number(previous.slice(1)) + 1}`;
  return withEffect(state, { kind: 'published', pull: 2, branch: 'b', own, head, previous });
}

export const report = (state, status) => endTurn(recordEnding(state, { status, say: CALL }, true), limits, 0);

/** A turn that reads the inbox, pushes and reports ready. */
export const fix = (state) => report(push(firstStep(state)), 'ready');

export const working = () => firstStep(newTicketState(1, 0));

export const delivered = () => fix(newTicketState(1, 0));
