import type { Services } from '../agent/services.js';
import { messageOf } from '../domain/errors.js';
import type { Health, SetupProblem } from '../domain/operations/health.js';
import { sourceOf } from '../domain/trigger/thread.js';
import { DAY_MS } from '../domain/time.js';
import { ignoredVariables } from '../store/seeded.js';
import { within } from './deadline.js';
import type { Backend } from './route.js';
import type { SourceList, State } from './shapes.js';

const HOST_SILENCE_SECONDS = 60;

const RUNNING: Health = { state: 'running' };

type Problem = SetupProblem | null | undefined;

/** What a setup problem means for the part that it names. A value that nobody has given yet is no error. */
function held(part: string, problem: Problem): Health | undefined {
  if (problem?.place !== part) return undefined;
  return { state: problem.code.endsWith('Unset') ? 'paused' : 'error', code: problem.code, detail: problem.detail };
}

function runtimeHealth(problem: Problem): Health {
  if (problem === undefined) return { state: 'paused', code: 'starting', detail: 'The setup is being checked.' };
  return problem ? { state: 'paused', code: 'setupPending', detail: problem.detail } : RUNNING;
}

export function temporalHealth(temporal: Pick<Backend['temporal'], 'health'>): Promise<Health> {
  return within(2, 'Temporal', temporal.health()).catch((error: unknown) => ({
    state: 'error',
    code: 'unreachable',
    detail: messageOf(error),
  }));
}

async function sandboxHealth({ store, env, workspaces }: Services): Promise<Health> {
  const hosts = await store.status.hosts(HOST_SILENCE_SECONDS);
  for (const { sandbox, disk } of hosts) {
    if (sandbox) return { state: 'error', code: sandbox.code, detail: sandbox.detail };
    if (disk) return { state: 'error', code: 'diskLow', detail: disk };
  }
  // With SQLite this is the only host, and a full disk would keep it from storing that its disk is full.
  const ownDisk = store.isLocal && (await workspaces.diskProblem(await store.settings.get('executor')));
  if (ownDisk) return { state: 'error', code: 'diskLow', detail: ownDisk };
  const code = await store.status.code();
  const outdated = hosts.filter((host) => code && host.code !== code.taskQueue).map(({ queue }) => queue);
  if (outdated.length) {
    const detail = `${outdated.join(', ')} runs another build than the API, and gets no work until it is upgraded. Its Tickets wait.`;
    return { state: outdated.length < hosts.length ? 'running' : 'paused', code: 'hostOutdated', detail };
  }
  if (env.SUPERAGENT_SANDBOX?.trim().toLowerCase() === 'off') {
    return { state: 'running', code: 'sandboxOff', detail: 'SUPERAGENT_SANDBOX is off: commands run unconfined.' };
  }
  if (hosts.length) return RUNNING;
  const state = process.uptime() < HOST_SILENCE_SECONDS ? 'paused' : 'error';
  const detail =
    'No host that runs Tickets has reported in the last minute. None runs, or the database’s disk is full.';
  return { state, code: 'noHost', detail };
}

async function evalsHealth({ store }: Services): Promise<Health> {
  const [latest] = await store.decisions.unavailable(1);
  if (!latest || Date.now() - Date.parse(latest.createdAt) > DAY_MS) return RUNNING;
  const next = latest.awaitsModel ? 'is evaluated again once the model works' : 'can be evaluated again in the panel';
  const detail = `The Eval of ${latest.thread} was unavailable, and ${next}. ${latest.reason}`;
  return { state: 'error', code: 'evalUnavailable', detail };
}

/** A part only while there is something to say. The agent works on, so it is no error. */
async function variablesHealth({ store, env }: Services): Promise<{ variables?: Health }> {
  const detail = (await ignoredVariables(store, env)).join(' ');
  return detail ? { variables: { state: 'running', code: 'variableIgnored', detail } } : {};
}

/** What keeps work from reaching a Source though its feeds are well: a host that is locked out, or posts that wait. */
async function outboundProblem({ store }: Services, source: string): Promise<Health | undefined> {
  const [hosts, posts] = await Promise.all([store.status.hosts(HOST_SILENCE_SECONDS), store.status.waitingPosts()]);
  for (const { queue, access } of hosts) {
    if (access?.place === source)
      return {
        state: 'error',
        code: access.code,
        detail: store.isLocal ? access.detail : `${queue} takes no work. ${access.detail}`,
      };
  }
  const waiting = posts.filter(({ thread }) => sourceOf(thread) === source);
  if (!waiting[0]) return undefined;
  const threads = [...new Set(waiting.map(({ thread }) => thread))].slice(0, 10).join(', ');
  return {
    state: 'error',
    code: 'postsWaiting',
    detail: `Posts on ${threads} are waiting, and are tried again. ${waiting[0].why}`,
  };
}

/** Each Source with the feeds that are still configured. It is as well as the worst of them. */
export async function sourceStates(services: Services): Promise<SourceList['sources']> {
  const { store, sources, forges } = services;
  const [problem, allFeeds] = await Promise.all([store.status.setupProblem(), store.status.feeds()]);
  const waiting: Health | undefined = problem === null ? undefined : { state: 'paused', code: 'setupPending' };

  async function stateOf(name: string): Promise<SourceList['sources'][number]> {
    if (!(await store.settings.get(`source:${name}`)).enabled)
      return { name, state: 'paused', code: 'disabled', feeds: [] };
    // The feeds of a Forge's Source are its repositories.
    const listed = (await forges.find((forge) => forge.name === name)?.repositories())?.map((each) =>
      each.toLowerCase(),
    );
    const feeds = allFeeds.filter(
      ({ source, feed }) => source === name && (!listed || listed.includes(feed.toLowerCase())),
    );
    const worst =
      feeds.find(({ state }) => state === 'error') ??
      (await outboundProblem(services, name)) ??
      feeds.find(({ state }) => state === 'paused');
    const { state, code, detail } = held(name, problem) ?? worst ?? waiting ?? RUNNING;
    return { name, state, code, detail, feeds };
  }

  return Promise.all(sources.map(({ name }) => stateOf(name)));
}

export async function healthOf({ services, temporal }: Backend, problem: Problem): Promise<State['health']> {
  const [server, sources, model, sandbox, evals] = await Promise.all([
    temporalHealth(temporal),
    sourceStates(services),
    services.store.status.health('model'),
    sandboxHealth(services),
    evalsHealth(services),
  ]);
  return {
    runtime: runtimeHealth(problem),
    temporal: server,
    ...Object.fromEntries(sources.map(({ name, state, code, detail }) => [name, { state, code, detail }])),
    model: held('model', problem) ?? model ?? RUNNING,
    sandbox: held('sandbox', problem) ?? sandbox,
    evals,
    ...(await variablesHealth(services)),
  };
}
