/** When an agent counts as dead or stalled, and what its watchdog does then. */
import type { Health } from './health.js';

/** What a responsive agent reports about its work. Ages are in seconds. */
export interface Vitals {
  /** Why Temporal cannot be reached, and whether it is the agent's own. */
  temporalDown?: { detail: string; embedded: boolean };
  /** The feeds that claim to be polling, each with how long its next poll is overdue. */
  feeds: { name: string; overdue: number }[];
  /** Workflow tasks that have been scheduled and not completed. */
  workflowTasks: { workflow: string; age: number }[];
  /** Whether Tickets are queued while none works, though nothing forbids it. */
  queueStuck: boolean;
}

/** The result of one check. `stopped`: by `superagent stop`. `gone`: dead. `silent`: running, but not answering. */
export type Observation = 'stopped' | 'gone' | 'starting' | 'silent' | Vitals;

export interface Timing {
  lookSeconds: number;
  silentSeconds: number;
  stallSeconds: number;
}

export interface Symptom {
  cause: 'dead' | 'frozen' | 'stuckStarting' | 'temporalDown' | 'noPoll' | 'stuckTask' | 'stuckQueue';
  detail: string;
  /** For how many seconds it must be seen at every check before it is an incident. */
  after: number;
  restartHelps: boolean;
}

export interface WatchdogState {
  /** When each symptom of the last check was first seen. */
  since: Partial<Record<Symptom['cause'], number>>;
  incident?: { symptom: Symptom; restarts: number; restartAt: number; lastSeenAt: number };
}

/** The first start may have to install Temporal. */
const START_SECONDS = 900;
/** An incident ends after this many healthy checks in a row. A failure before then is part of it. */
const RECOVERY_CHECKS = 12;
const MAX_BACKOFF_SECONDS = 900;

/** Whether queued Tickets wait for no reason. A locked-out or outdated host is a reason, and a restart would not help. */
export function isQueueStuck(state: {
  paused: boolean;
  load: { queued: number; running: number };
  sources: Health[];
  sandbox: Health;
}): boolean {
  const { sources, sandbox } = state;
  const hostsAreFit =
    sources.every(({ state }) => state !== 'error') && sandbox.state === 'running' && sandbox.code !== 'hostOutdated';
  return hostsAreFit && !state.paused && state.load.queued > 0 && !state.load.running;
}

export function findSymptoms(seen: Observation, { lookSeconds, silentSeconds, stallSeconds }: Timing): Symptom[] {
  const symptom = (cause: Symptom['cause'], after: number, detail: string, restartHelps = true): Symptom[] => [
    { cause, after, detail, restartHelps },
  ];
  if (seen === 'stopped') return [];
  // `superagent restart` leaves the lock free for a moment.
  if (seen === 'gone') return symptom('dead', lookSeconds, 'The agent is not running.');
  if (seen === 'starting') return symptom('stuckStarting', START_SECONDS, 'The agent does not finish starting.');
  if (seen === 'silent') return symptom('frozen', silentSeconds, 'The agent runs and does not answer.');
  const { temporalDown, feeds, workflowTasks, queueStuck } = seen;
  // Nothing moves without Temporal, so any other symptom would only follow from this one.
  if (temporalDown) return symptom('temporalDown', 2 * silentSeconds, temporalDown.detail, temporalDown.embedded);
  // These ages also grow while the machine sleeps, so the agent gets a while to catch up.
  const feed = feeds.find(({ overdue }) => overdue > stallSeconds);
  const task = workflowTasks.find(({ age }) => age > stallSeconds);
  return [
    ...(task ? symptom('stuckTask', silentSeconds, `The workflow ${task.workflow} cannot complete its task.`) : []),
    ...(feed ? symptom('noPoll', stallSeconds, `${feed.name} is not being polled.`) : []),
    ...(queueStuck ? symptom('stuckQueue', stallSeconds, 'Tickets are queued, and none starts.') : []),
  ];
}

/** The state after one more check, at `now` seconds, and whether to restart the agent. */
export function decideRestart(
  state: WatchdogState,
  seen: Observation,
  now: number,
  timing: Timing,
): { state: WatchdogState; restart: boolean } {
  if (seen === 'stopped') return { state: { since: {} }, restart: false };
  const symptoms = findSymptoms(seen, timing);
  const since = Object.fromEntries(symptoms.map(({ cause }) => [cause, state.since[cause] ?? now]));
  const symptom = symptoms.find(({ cause, after }) => now - (since[cause] ?? now) >= after);
  const open = state.incident && { ...state.incident, ...(symptoms.length > 0 && { lastSeenAt: now }) };
  if (!symptom) {
    const isOver = !open || now - open.lastSeenAt >= RECOVERY_CHECKS * timing.lookSeconds;
    return { state: isOver ? { since } : { since, incident: open }, restart: false };
  }
  const incident = open ?? { symptom, restarts: 0, restartAt: now, lastSeenAt: now };
  if (!symptom.restartHelps || now < incident.restartAt) return { state: { since, incident }, restart: false };
  const restarts = incident.restarts + 1;
  const restartAt = now + Math.min(timing.lookSeconds * 2 ** restarts, MAX_BACKOFF_SECONDS);
  return { state: { since: {}, incident: { ...incident, restarts, restartAt } }, restart: true };
}
