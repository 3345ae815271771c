/** When an agent counts as dead or stalled, and what its watchdog does then. */
import type { Health } from './health.js';

/** What an agent that answers shows of its work. Ages are in seconds. */
export interface Vitals {
  /** Why Temporal cannot be reached, and whether it is the agent's own. */
  temporalDown?: { detail: string; embedded: boolean };
  /** The feeds that claim to be polling, each with how long its next poll is overdue. */
  feeds: { name: string; overdue: number }[];
  /** Workflow tasks that have been scheduled and not completed. */
  workflowTasks: { workflow: string; age: number }[];
  /** Whether Tickets are queued while none works, though nothing forbids it. */
  queueStands: boolean;
}

/** `stopped` is by `superagent stop`. A `silent` agent has its lock and does not answer. */
export type Look = 'stopped' | 'gone' | 'starting' | 'silent' | Vitals;

export interface Patience {
  lookSeconds: number;
  silentSeconds: number;
  stallSeconds: number;
}

export interface Symptom {
  cause: 'dead' | 'frozen' | 'stuckStarting' | 'temporalDown' | 'noPoll' | 'stuckTask' | 'stuckQueue';
  detail: string;
  /** For how many seconds it must be seen at every look. */
  after: number;
  restartHelps: boolean;
}

export interface Watch {
  /** When each symptom of the last look was first seen. */
  since: Partial<Record<Symptom['cause'], number>>;
  incident?: { symptom: Symptom; restarts: number; restartAt: number; lastSeenAt: number };
}

/** The first start may have to install Temporal. */
const START_SECONDS = 900;
/** An agent that is well for this many looks has recovered. One that fails sooner is in the same incident. */
const WELL_LOOKS = 12;
const LONGEST_BACKOFF_SECONDS = 900;

/** A host that cannot reach its Forge, or runs another build, is given no work. No restart mends either. */
export function isQueueStanding(state: {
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

export function symptomsOf(look: Look, { lookSeconds, silentSeconds, stallSeconds }: Patience): Symptom[] {
  const symptom = (cause: Symptom['cause'], after: number, detail: string, restartHelps = true): Symptom[] => [
    { cause, after, detail, restartHelps },
  ];
  if (look === 'stopped') return [];
  // `superagent restart` leaves the lock free for a moment.
  if (look === 'gone') return symptom('dead', lookSeconds, 'The agent is not running.');
  if (look === 'starting') return symptom('stuckStarting', START_SECONDS, 'The agent does not finish starting.');
  if (look === 'silent') return symptom('frozen', silentSeconds, 'The agent runs and does not answer.');
  const { temporalDown, feeds, workflowTasks, queueStands } = look;
  // Nothing moves without Temporal, so the rest would only be its echo.
  if (temporalDown) return symptom('temporalDown', 2 * silentSeconds, temporalDown.detail, temporalDown.embedded);
  // These ages also grow while the machine sleeps, so the agent gets a while to catch up.
  const feed = feeds.find(({ overdue }) => overdue > stallSeconds);
  const task = workflowTasks.find(({ age }) => age > stallSeconds);
  return [
    ...(task ? symptom('stuckTask', silentSeconds, `The workflow ${task.workflow} cannot complete its task.`) : []),
    ...(feed ? symptom('noPoll', stallSeconds, `${feed.name} is not being polled.`) : []),
    ...(queueStands ? symptom('stuckQueue', stallSeconds, 'Tickets are queued, and none starts.') : []),
  ];
}

/** The watch after one more look, at `now` seconds, and whether to restart the agent. */
export function judge(watch: Watch, look: Look, now: number, patience: Patience): { watch: Watch; restart: boolean } {
  if (look === 'stopped') return { watch: { since: {} }, restart: false };
  const symptoms = symptomsOf(look, patience);
  const since = Object.fromEntries(symptoms.map(({ cause }) => [cause, watch.since[cause] ?? now]));
  const symptom = symptoms.find(({ cause, after }) => now - (since[cause] ?? now) >= after);
  const open = watch.incident && { ...watch.incident, ...(symptoms.length > 0 && { lastSeenAt: now }) };
  if (!symptom) {
    const isOver = !open || now - open.lastSeenAt >= WELL_LOOKS * patience.lookSeconds;
    return { watch: isOver ? { since } : { since, incident: open }, restart: false };
  }
  const incident = open ?? { symptom, restarts: 0, restartAt: now, lastSeenAt: now };
  if (!symptom.restartHelps || now < incident.restartAt) return { watch: { since, incident }, restart: false };
  const restarts = incident.restarts + 1;
  const restartAt = now + Math.min(patience.lookSeconds * 2 ** restarts, LONGEST_BACKOFF_SECONDS);
  return { watch: { since: {}, incident: { ...incident, restarts, restartAt } }, restart: true };
}
