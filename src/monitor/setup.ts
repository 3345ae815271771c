import type { Services } from '../agent/services.js';
import type { Control } from '../ports/control.js';
import { messageOf, PermanentError } from '../domain/errors.js';
import type { SetupProblem } from '../domain/operations/health.js';
import { serially } from '../domain/serial.js';
import { followAllowedVariables, noteAppliedVariables } from '../store/seeded.js';
import type { Lifetime } from '../process/lifetime.js';

/** One thing that must be right before the agent works. It throws when it cannot tell. */
export interface SetupStep {
  place: string;
  /** The rest can work while this is down. */
  dispensable?: boolean;
  check(): Promise<SetupProblem | null>;
}

const PASSED_BEFORE = 'setup-passed';

/** An empty list is a step not yet taken, unless somebody saved it so after the agent had been set up. */
export async function checkAllowed({
  store,
  sources,
}: Pick<Services, 'store' | 'sources'>): Promise<SetupProblem | null> {
  const policy = await store.policy();
  if (sources.some(({ name }) => policy.sources[name]?.allowed.length)) return null;
  if ((await store.settings.block('policy')).revision > 0 && (await store.marks.get(PASSED_BEFORE))) return null;
  const detail = 'Nobody may ask for work yet. Set SUPERAGENT_ALLOWED to your login, or add it to the allowed list.';
  return { place: 'policy', code: 'allowedUnset', values: {}, detail };
}

async function problemOf(step: SetupStep): Promise<SetupProblem | null> {
  try {
    return await step.check();
  } catch (error) {
    const code = error instanceof PermanentError ? 'refused' : 'unreachable';
    return { place: step.place, code, values: {}, detail: messageOf(error) };
  }
}

const isOutage = ({ code }: SetupProblem) => code === 'unreachable';

/** Services lock out those who keep offering a wrong credential, so what was refused is tried ever more rarely. */
function pauseMs(problem: SetupProblem, repeats: number): number {
  const isHarmless = isOutage(problem) || problem.code.endsWith('Unset');
  return Math.min(60_000, 3000 * 2 ** (isHarmless ? 0 : repeats));
}

/** Gives a way to check the whole setup and store the result. A problem is then checked again until it is gone. */
export async function watchSetup(
  { store, log }: Pick<Services, 'store' | 'log'>,
  control: Pick<Control, 'settingsChanged'>,
  steps: SetupStep[],
  lifetime: Lifetime,
): Promise<() => Promise<SetupProblem | null>> {
  // What the last run found says nothing of this run's variables.
  await store.marks.delete('setup');
  const removed = await followAllowedVariables(store);
  if (removed.length)
    log.warn({}, `No longer allowed, since their variable no longer names them: ${removed.join(', ')}.`);
  /** What the workflows were last told. */
  let told: SetupProblem | null | undefined;
  let [repeats, dueAt] = [0, Infinity];
  /** A repeat begins at the step that failed, since those before it may cost requests or tokens. */
  let left = steps;
  let wantsAll = false;

  async function firstProblem(): Promise<SetupProblem | null> {
    if (wantsAll) [left, repeats, wantsAll] = [steps, 0, false];
    for (const step of left) {
      const problem = await problemOf(step);
      const passed = `${PASSED_BEFORE}:${step.place}`;
      if (!problem && step.dispensable) await store.marks.set(passed, true);
      // An outage is no fault of a setup that has passed: work waits it out, and health shows it.
      if (problem && !(isOutage(problem) && (told === null || (await store.marks.get(passed))))) return problem;
      left = left.slice(1);
    }
    return null;
  }

  async function record(problem: SetupProblem | null): Promise<void> {
    await store.status.setSetupProblem(problem);
    if (told !== undefined && problem?.detail === told?.detail) return;
    if (!problem) await store.marks.set(PASSED_BEFORE, true);
    await control.settingsChanged();
    if (problem) log.warn({ place: problem.place, code: problem.code }, `Waiting for setup. ${problem.detail}`);
    else log.info({}, 'Set up, and listening for requests.');
    told = problem;
  }

  const check = serially(async () => {
    dueAt = Infinity;
    await noteAppliedVariables(store);
    const problem = await firstProblem();
    dueAt = Date.now() + 1000;
    await record(problem);
    dueAt = problem ? Date.now() + pauseMs(problem, repeats++) : Infinity;
    return problem;
  });

  lifetime.every(500, 'check the setup', async () => Date.now() >= dueAt && check());
  return () => {
    wantsAll = true;
    return check();
  };
}
