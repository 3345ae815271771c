import { evaluateAgain } from '../../agent/eval/evaluate-again.js';
import { probeModels } from '../../agent/model/check.js';
import type { Services } from '../../agent/services.js';
import type { Control } from '../../ports/control.js';

/** Each probe costs tokens, so the pause grows while a model passes the probe and then fails the real work. */
const PAUSE_MS = { least: 20_000, refused: 60_000, most: 3_600_000 };
const EVALS_AT_ONCE = 500;

/** Returns a periodic check. Once the model works again, it retries the Tickets and Evals that its refusal had failed. */
export function watchModel(services: Services, control: Control): () => Promise<void> {
  const { store, log } = services;
  /** The settings at the last probe. After a restart or a change of them, the model is probed at once. */
  let tried: string | undefined;
  let [dueAt, pauseMs, resumedAt] = [0, PAUSE_MS.least, 0];

  return async () => {
    const settings = JSON.stringify([await store.settings.get('executor'), await store.settings.get('eval')]);
    const tickets = await store.checkpoints.awaitingModel();
    const evals = (await store.decisions.unavailable(EVALS_AT_ONCE)).filter(({ awaitsModel }) => awaitsModel);
    if (!tickets.length && !evals.length) {
      if (Date.now() - resumedAt > PAUSE_MS.most / 6) pauseMs = PAUSE_MS.least;
      [tried, dueAt] = [settings, Date.now() + pauseMs];
      return;
    }
    if (settings === tried && Date.now() < dueAt) return;
    if (settings !== tried) pauseMs = PAUSE_MS.least;
    [tried, dueAt] = [settings, Date.now() + Math.min(pauseMs, PAUSE_MS.refused)];
    if (!(await probeModels(services))) return;

    const counts = { tickets: tickets.length, evals: evals.length };
    log.info(counts, 'The model works again. Retrying the work that it had failed.');
    for (const id of tickets) await control.retry(id, { automatic: true });
    for (const decision of evals.toReversed())
      await store.transaction((inside) => evaluateAgain(inside, decision, true));
    await control.notifyRouter();
    pauseMs = Math.min(pauseMs * 2, PAUSE_MS.most);
    [resumedAt, dueAt] = [Date.now(), Date.now() + pauseMs];
  };
}
