/** Keeps Temporal's workflows in step with the database, from which each of them can be started again. */
import { setTimeout as sleep } from 'node:timers/promises';
import { readCapacity } from '../../activities/slots.js';
import type { Services } from '../../agent/services.js';
import type { Control } from '../../ports/control.js';
import { serially } from '../../domain/serial.js';
import { nextGrants } from '../../domain/ticket/slots.js';
import type { Config } from '../../process/config.js';
import type { Lifetime } from '../../process/lifetime.js';
import { prepareNamespace } from '../../workers/temporal/client.js';
import type { Temporal } from '../../workers/temporal/temporal.js';
import { requireMatchingTemporal } from './databases-match.js';
import { watchModel } from './model-watch.js';
import { importOldHistories } from './old-histories.js';
import { missingStanding, startStanding } from './standing.js';
import { TicketRuns } from './ticket-runs.js';

const ROUND_MS = 5000;
const SWEEP_MS = 1000;
const FULL_LOOK_MS = 60_000;
/** Code whose processes have all been silent this long is no longer in charge. */
const SILENT_MS = 30_000;
/** A few Tickets are restarted before the API answers. Thousands are restarted beside it. */
const START_MS = 5000;

interface Agent {
  services: Services;
  control: Control;
  temporal: Temporal;
}

/**
 * Puts this build's workflow code in charge, and starts the standing workflows on it.
 * Gives the way to start the Tickets and keep all of it running, which is for when the Workers are up.
 */
export async function takeCharge(
  { services, control, temporal }: Agent,
  config: Config,
  lifetime: Lifetime,
): Promise<() => Promise<void>> {
  const { store, log } = services;
  const { client, taskQueue } = temporal;
  const runs = { client, store, taskQueue };
  const sources = services.sources.map(({ name }) => name);
  const tickets = new TicketRuns(runs, control, log);
  let inCharge = true;

  await requireMatchingTemporal(client, store, config);
  await importOldHistories(runs);
  await store.status.setCode({ taskQueue, at: Date.now(), since: Date.now() });
  await startStanding(runs, sources);

  /** During a rolling upgrade the process that started last is in charge, and the others leave the workflows to it. */
  async function renewCharge(): Promise<void> {
    const [code, now] = [await store.status.code(), Date.now()];
    const isSilent = !code || now - code.at > SILENT_MS;
    inCharge = code?.taskQueue === taskQueue || (isSilent && !(await store.isNewerThanProgram()));
    if (inCharge) await store.status.setCode({ taskQueue, at: now, since: code && !isSilent ? code.since : now });
  }

  const startTickets = serially(async () => {
    await tickets.startMissing();
    await tickets.endOutdated();
  });

  async function restore(): Promise<void> {
    await startTickets();
    for (const id of await store.subscriptions.ticketsWithFeedback()) await control.distil(id);
  }

  async function keepStanding(): Promise<void> {
    const missing = await missingStanding(runs, sources);
    if (!missing.length) return;
    log.warn({ missing }, 'Starting workflows again that were terminated or lost.');
    // A Temporal that lost its database has lost the search attributes too.
    await prepareNamespace(temporal, config.temporal);
    await startStanding(runs, sources, missing);
    await restore();
  }

  /** What was stored by a process that then could not reach Temporal. */
  async function sendOwedSignals(): Promise<void> {
    for (const id of await store.checkpoints.stopping()) await control.stop(id);
    const claimants = await store.checkpoints.claimants();
    if (claimants.every(({ held }) => held)) return;
    const isDue =
      claimants.some(({ granted }) => granted) || nextGrants(claimants, await readCapacity(store, taskQueue)).length;
    if (isDue) await control.askSlots();
  }

  async function lookAtAll(): Promise<void> {
    await startTickets();
    for (const id of await store.checkpoints.restingWithInputs())
      await control.deliver(await store.tickets.get(id), []);
    if ((await store.triggers.waitingLanes([])).length || (await store.evals.list()).length) await control.news();
  }

  return async () => {
    const every = (ms: number, what: string, work: () => Promise<unknown>) =>
      lifetime.every(ms, what, async () => inCharge && work());
    lifetime.every(ROUND_MS, 'say which code is in charge', renewCharge);
    every(SWEEP_MS, 'stop terminated Tickets', () => tickets.stopTerminated());
    every(ROUND_MS, 'check the standing workflows', keepStanding);
    every(ROUND_MS, 'send the signals that are owed', sendOwedSignals);
    every(2 * ROUND_MS, 'look for stuck Tickets', () => tickets.restartStuck());
    every(ROUND_MS, 'try the model again', watchModel(services, control));
    every(FULL_LOOK_MS, 'compare the Tickets with their workflows', lookAtAll);
    const restored = restore().catch((error: unknown) => log.warn({ error }, 'Could not start every Ticket yet'));
    await Promise.race([restored, sleep(START_MS, undefined, { ref: false })]);
  };
}
