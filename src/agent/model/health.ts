import { isDeepStrictEqual } from 'node:util';
import { isRetryable, messageOf, RetryableError } from '../../domain/errors.js';
import type { Health, SetupProblem } from '../../domain/operations/health.js';
import { ModelError } from '../../ports/model-api.js';
import type { Store } from '../../store/store.js';
import { isOperatorCode } from './errors.js';

/** Each model that is failing or on its fallback, by `Models.name`, so that one's answer hides no other's failure. */
type Troubles = Record<string, Health>;

export const HEALTHY: Health = { state: 'running' };

export function describeFailure(error: unknown): Health {
  const waitMs = error instanceof RetryableError && error.retryAfterMs;
  const wait = waitMs
    ? ` The provider asked to wait ${Math.ceil(waitMs / 1000)} s, until ${new Date(Date.now() + waitMs).toISOString()}.`
    : '';
  return {
    state: 'error',
    code: error instanceof ModelError ? error.code : 'unreachable',
    detail: messageOf(error) + wait,
  };
}

export async function loadTroubles(store: Store): Promise<Troubles> {
  return (await store.install.get('modelTroubles')) ?? {};
}

async function changeTroubles(store: Store, keep: (name: string) => boolean, added: Troubles = {}): Promise<void> {
  const before = await loadTroubles(store);
  const after = { ...Object.fromEntries(Object.entries(before).filter(([name]) => keep(name))), ...added };
  if (!isDeepStrictEqual(before, after)) await store.install.set('modelTroubles', after);
  const all = Object.values(after);
  const worst = all.find(({ code }) => isOperatorCode(code)) ?? all.find(({ state }) => state === 'error') ?? all[0];
  await store.status.setModelHealth(worst ?? HEALTHY);
}

/** Records how a model did. The `model` part of health is the worst of them. */
export async function recordHealth(store: Store, name: string, health: Health): Promise<void> {
  try {
    await changeTroubles(store, (other) => other !== name, health.code ? { [name]: health } : {});
  } catch (error) {
    // A full disk must not cost the answer that was just paid for.
    if (!isRetryable(error)) throw error;
  }
}

/** Forgets the troubles of models that the settings no longer name. */
export function forgetOtherModels(store: Store, models: { name: string }[]): Promise<void> {
  return changeTroubles(store, (name) => models.some((model) => model.name === name));
}

/** The setup problem of a model that has stopped working since the setup was last checked. */
export async function loadModelProblem(store: Store): Promise<SetupProblem | null> {
  const health = await store.install.get('modelHealth');
  if (!health?.code || !isOperatorCode(health.code)) return null;
  return { place: 'model', code: health.code, values: {}, detail: health.detail ?? '' };
}
