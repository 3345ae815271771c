import type { Activities } from '../activities/index.js';
import type { StepRef } from '../domain/step.js';
import { run } from './activities.js';

/** About an hour of a provider's outage. After that, people should hear of it. */
const ATTEMPTS = 360;

export function askModel(step: StepRef): ReturnType<Activities['askModel']> {
  return run(`Model: step ${step.step}`, { retry: { maximumAttempts: ATTEMPTS } }).askModel(step);
}
