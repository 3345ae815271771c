import { isDeepStrictEqual } from 'node:util';
import type { Parts } from '../agent/parts.js';
import type { Control } from '../domain/control.js';
import { messageOf, Refusal } from '../domain/failure.js';
import type { SetupProblem } from '../domain/health.js';
import type { Lifetime } from './lifetime.js';
import { serially } from './serially.js';

/** One thing that must be right before the agent works. It throws when it cannot tell. */
export interface SetupStep {
  place: string;
  check(): Promise<SetupProblem | null>;
}

const AGAIN_MS = 3000;
/** Services lock out those who keep offering a wrong credential. */
const AGAIN_IF_REFUSED_MS = 60_000;

const PASSED_BEFORE = 'setup-passed';

/** An empty list is a step not yet taken, unless somebody saved it so after the agent had been set up. */
export async function checkAllowed({ store, sources }: Pick<Parts, 'store' | 'sources'>): Promise<SetupProblem | null> {
  const policy = await store.policy();
  if (sources.some(({ name }) => policy.sources[name]?.allowed.length)) return null;
  if ((await store.settings.block('policy')).revision > 0 && (await store.marks.get(PASSED_BEFORE))) return null;
  const detail = 'Nobody may ask for work yet. Set SUPERAGENT_ALLOWED to your login, or add it to the allowed list.';
  return { place: 'policy', code: 'allowedUnset', values: {}, detail };
}

export async function problemOf(step: SetupStep): Promise<SetupProblem | null> {
  try {
    return await step.check();
  } catch (error) {
    const code = error instanceof Refusal ? 'refused' : 'unreachable';
    return { place: step.place, code, values: {}, detail: messageOf(error) };
  }
}

const isOutage = ({ code }: SetupProblem) => /unreachable/i.test(code);
const isRefusal = ({ code }: SetupProblem) => /refused|credentials/i.test(code);

/** Keeps the stored setup problem true for this lifetime. Gives a way to check now. */
export async function watchSetup(
  { store, log }: Pick<Parts, 'store' | 'log'>,
  control: Pick<Control, 'settingsChanged'>,
  steps: SetupStep[],
  lifetime: Lifetime,
): Promise<() => Promise<SetupProblem | null>> {
  // What the last run found says nothing of this run's variables.
  await store.marks.delete('setup');
  let told: SetupProblem | null | undefined;
  let dueAt = 0;
  let isChecking = false;

  const firstProblem = async (): Promise<SetupProblem | null> => {
    for (const step of steps) {
      const problem = await problemOf(step);
      // An outage is no fault of a setup that has passed: work waits it out, and health shows it.
      if (problem && !(told === null && isOutage(problem))) return problem;
    }
    return null;
  };

  const check = serially(async () => {
    dueAt = 0;
    isChecking = true;
    const problem = await firstProblem().finally(() => (isChecking = false));
    await store.status.setSetupProblem(problem);
    if (!isDeepStrictEqual(problem, told)) {
      if (problem) log.warn({ place: problem.place, code: problem.code }, `Waiting for setup. ${problem.detail}`);
      else await store.marks.set(PASSED_BEFORE, true);
      await control.settingsChanged();
      if (!problem) log.info({}, 'Set up, and listening for requests.');
      told = problem;
    }
    dueAt = problem ? Date.now() + (isRefusal(problem) ? AGAIN_IF_REFUSED_MS : AGAIN_MS) : Infinity;
    return problem;
  });

  lifetime.every(1000, 'check the setup', async () => {
    if (!isChecking && Date.now() >= dueAt) await check();
  });
  return check;
}
