import { z } from 'zod';
import { probeModels } from '../../agent/model/check.js';
import { loadModelProblem } from '../../agent/model/health.js';
import { mainRepository } from '../../agent/services.js';
import type { SetupProblem } from '../../domain/operations/health.js';
import { told, within } from '../deadline.js';
import { healthOf, sourceStates } from '../health.js';
import { repositoryUrl, temporalUrl } from '../links.js';
import { route, type Backend } from '../route.js';
import { PluginList, Setup, SourceList, State } from '../shapes.js';

async function setupOf(backend: Backend, problem: SetupProblem | null | undefined): Promise<Setup> {
  const { store, forges, plugins, env } = backend.services;
  const repository = await mainRepository(backend.services);
  const asked = problem === null ? forges[0]?.account() : undefined;
  const account = asked && (await within(5, 'The Forge', asked).catch(() => undefined));
  const variables = plugins.flatMap((plugin) => Object.keys(plugin.variables));
  return {
    problem: problem ?? (await loadModelProblem(store)),
    checked: problem !== undefined,
    account: account?.login ?? null,
    repositoryUrl: repository ? repositoryUrl(backend, repository) : null,
    variables: Object.fromEntries(variables.map((name) => [name, !!env[name]])),
  };
}

/** The usual check reads the provider's list of models, which does not show an empty balance. */
async function checkForReal({ services, checkSetup }: Backend): Promise<SetupProblem | null> {
  if ((await services.store.status.setupProblem()) === null) await probeModels(services);
  return checkSetup();
}

const Pause = z.object({ paused: z.boolean() });

export const stateRoutes = [
  route({
    method: 'GET',
    path: 'state',
    summary: 'Setup, load, the pause switch and the health of each part.',
    reply: State,
    async handle(backend) {
      const { status, tickets, settings } = backend.services.store;
      const problem = await status.setupProblem();
      const [running, queued, { maxWorkers }, paused, health] = await Promise.all([
        tickets.count('working'),
        tickets.count('queued'),
        settings.get('executor'),
        status.isPaused(),
        healthOf(backend, problem),
      ]);
      const load = { running, queued, maxWorkers };
      const setup = { problem: problem ?? (await loadModelProblem(backend.services.store)) };
      return { setup, load, paused, health, temporalUrl: temporalUrl(backend) };
    },
  }),
  route({
    method: 'POST',
    path: 'executor/pause',
    summary: 'Starts no new turns, or starts them again.',
    body: Pause,
    reply: Pause,
    async handle({ services, control }, { body }) {
      await services.store.status.setPaused(body.paused);
      await told(control.settingsChanged());
      return body;
    },
  }),
  route({
    method: 'GET',
    path: 'setup',
    summary: 'What the last check of the setup found.',
    reply: Setup,
    handle: async (backend) => setupOf(backend, await backend.services.store.status.setupProblem()),
  }),
  route({
    method: 'POST',
    path: 'setup/check',
    summary: 'Checks the setup again, for real.',
    reply: Setup,
    handle: async (backend) => setupOf(backend, await within(90, 'The check of the setup', checkForReal(backend))),
  }),
  route({
    method: 'GET',
    path: 'plugins',
    summary: 'Each plug-in, with the panel’s words for it.',
    reply: PluginList,
    handle: async ({ services: { plugins, connections } }) => ({
      plugins: plugins.map(({ name, panel, source, requires = [] }) => ({
        ...panel,
        name,
        gives: [...(source ? ['source' as const] : []), ...(connections[name]?.forge ? ['forge' as const] : [])],
        missing: connections[name] ? [] : requires,
      })),
    }),
  }),
  route({
    method: 'GET',
    path: 'sources',
    summary: 'Each Source’s state, last poll and rate limit.',
    reply: SourceList,
    handle: async ({ services }) => ({ sources: await sourceStates(services) }),
  }),
];
