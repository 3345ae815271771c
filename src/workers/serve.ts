import { createControl } from '../activities/control.js';
import { createIntake } from '../activities/intake.js';
import { checkModels } from '../agent/model/check.js';
import type { Services } from '../agent/services.js';
import { createApi, createProbeApp } from '../api/api.js';
import { createWebhookApp, webhookRoutes } from '../api/webhooks.js';
import type { Log } from '../ports/log.js';
import type { HostStatus } from '../store/status.js';
import type { Config } from '../process/config.js';
import { hostOf, reportHost } from '../monitor/host.js';
import { listen } from './http.js';
import type { Lifetime } from '../process/lifetime.js';
import { createMetrics } from '../api/metrics.js';
import { createServices, openConfiguredStore } from './services.js';
import { requireDistinct, requireFree, urlOf } from '../process/ports.js';
import { takeCharge } from '../monitor/recovery/keeper.js';
import { checkRepositoryAccess } from '../monitor/repository-access.js';
import { requireShared, type Role } from '../process/role.js';
import { checkAllowed, watchSetup, type SetupStep } from '../monitor/setup.js';
import { openTemporal } from './temporal/temporal.js';
import { runWorkers } from './workers.js';

async function requirePorts({ api, webhook, temporal }: Config, role: Role): Promise<void> {
  const own = webhook && role !== 'host' ? [api, webhook] : [api];
  requireDistinct([...own, ...Object.values(temporal.embedded ?? {})]);
  await Promise.all(own.map(requireFree));
}

/** Builds the agent, and starts nothing but Temporal. */
async function assemble(config: Config, log: Log, lifetime: Lifetime) {
  const store = await openConfiguredStore(config, lifetime);
  const temporal = await openTemporal(config, log, lifetime);
  const control = createControl({ ...temporal, store });
  const intake = createIntake(store, control);
  const services = await createServices(config, { store, log, intake }, lifetime);
  return { services, control, temporal };
}
type Agent = Awaited<ReturnType<typeof assemble>>;

function setupSteps(services: Services, report?: () => Promise<HostStatus>): SetupStep[] {
  return [
    ...services.sources.map((source) => ({
      place: source.name,
      dispensable: source.name !== services.forges[0]?.name,
      check: () => source.check(),
    })),
    ...services.forges.map((forge) => ({ place: forge.name, check: () => checkRepositoryAccess(forge, services) })),
    { place: 'policy', check: () => checkAllowed(services) },
    { place: 'model', check: () => checkModels(services) },
    ...(report ? [{ place: 'sandbox', check: async () => (await report()).sandbox }] : []),
  ];
}

async function serveHost(agent: Agent, config: Config, lifetime: Lifetime): Promise<void> {
  const { services, control, temporal } = agent;
  const queue = hostOf(config);
  await runWorkers(agent, { workflows: false, host: queue }, lifetime);
  const { sandbox } = await reportHost(services, control, { queue, code: temporal.taskQueue }, lifetime)();
  if (sandbox) services.log.warn({ code: sandbox.code }, `This host takes no Ticket. ${sandbox.detail}`);
  const metrics = createMetrics(temporal.metrics);
  await listen(createProbeApp({ ...config.api, services, temporal, metrics }), config.api, lifetime);
  services.log.info({}, `Running Tickets as ${queue}. Probes and metrics: ${urlOf(config.api)}`);
}

async function serveApi(agent: Agent, config: Config, isHost: boolean, lifetime: Lifetime): Promise<void> {
  const { services, control, temporal } = agent;
  const { store, log } = services;
  const queue = hostOf(config);
  await store.policy();
  // The last run's error may be of a key that has since been replaced.
  await store.status.setHealth('model', { state: 'running' });
  const keepRunning = await takeCharge(agent, config, lifetime);
  const report = isHost ? reportHost(services, control, { queue, code: temporal.taskQueue }, lifetime) : undefined;
  const checkSetup = await watchSetup(services, control, setupSteps(services, report), lifetime);
  // A Ticket that goes on after a long stop must not find its own host silent.
  await report?.();
  await runWorkers(agent, { workflows: true, host: isHost ? queue : undefined }, lifetime);
  await keepRunning();

  const metrics = createMetrics(temporal.metrics, store);
  await listen(createApi({ ...config.api, services, control, checkSetup, temporal, metrics }), config.api, lifetime);
  log.info({}, `Panel and API: ${urlOf(config.api)}`);
  if (config.webhook) {
    const webhooks = webhookRoutes(services);
    await listen(createWebhookApp(webhooks), config.webhook, lifetime);
    for (const path of webhooks.keys()) log.info({}, `Webhooks: ${urlOf(config.webhook)}${path}`);
  }
  checkSetup().catch((error: unknown) => log.debug({ error }, 'The first check of the setup failed'));
}

/** Starts the parts of `role`. They run until the lifetime ends. */
export async function serve(config: Config, role: Role, log: Log, lifetime: Lifetime): Promise<void> {
  requireShared(role, config);
  await requirePorts(config, role);
  const agent = await assemble(config, log, lifetime);
  const { address, namespace, uiUrl } = config.temporal;
  log.info({}, `State: ${config.stateDir}`);
  log.info({}, `Temporal: ${address}, namespace ${namespace}${uiUrl ? `. Its web UI: ${uiUrl}` : ''}`);
  if (config.sandbox === 'off' && role !== 'api')
    log.warn({}, 'SUPERAGENT_SANDBOX is off: commands run unconfined, and can read all that this user can.');
  if (role === 'host') await serveHost(agent, config, lifetime);
  else await serveApi(agent, config, role === 'all', lifetime);
}
