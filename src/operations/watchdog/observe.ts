import { existsSync } from 'node:fs';
import type { AllSettings, SourceList, State } from '../../api/shapes.js';
import { messageOf } from '../../domain/errors.js';
import { isQueueStuck, type Observation, type Vitals } from '../../domain/operations/watchdog.js';
import type { SourceSettings } from '../../domain/settings/blocks.js';
import type { Log } from '../../ports/log.js';
import type { Config } from '../../process/config.js';
import type { LockHolder } from '../../process/lock.js';
import { stateFiles } from '../../process/state-dir.js';
import { connectClient } from '../../workers/temporal/client.js';
import { WorkflowTasks } from './workflow-tasks.js';

export interface AgentHandle extends LockHolder {
  callApi<Reply>(method: 'GET', path: string): Promise<Reply>;
}

const IDLE: Vitals = { feeds: [], workflowTasks: [], queueStuck: false };

/** Leaves out feeds in error: they wait for their service, and a restart would not help. */
function listPolledFeeds({ sources }: SourceList, { blocks }: AllSettings): Vitals['feeds'] {
  return sources.flatMap(({ name, feeds }) => {
    const pollSeconds = (blocks[`source:${name}`]?.value as Partial<SourceSettings> | undefined)?.config?.pollSeconds;
    return feeds.flatMap(({ feed, state, lastPollAt }) =>
      pollSeconds && state === 'running' && lastPollAt
        ? { name: feed, overdue: (Date.now() - Date.parse(lastPollAt)) / 1000 - pollSeconds }
        : [],
    );
  });
}

async function readVitals(agent: AgentHandle, temporal: Config['temporal'], tasks: WorkflowTasks): Promise<Vitals> {
  const { health, load, paused } = await agent.callApi<State>('GET', 'state');
  const down = (detail = 'Temporal does not answer.') => ({ detail, embedded: !!temporal.embedded });
  if (health.temporal.state === 'error') return { ...IDLE, temporalDown: down(health.temporal.detail) };
  if (health.runtime.state !== 'running') return IDLE;
  const connected = await connectClient(temporal, 0);
  const { client } = connected;
  const [sources, settings, workflowTasks] = await Promise.all([
    agent.callApi<SourceList>('GET', 'sources'),
    agent.callApi<AllSettings>('GET', 'settings'),
    client.withDeadline(Date.now() + 15_000, () => tasks.read(client)).finally(() => connected.close()),
  ]);
  return {
    feeds: listPolledFeeds(sources, settings),
    workflowTasks,
    queueStuck: isQueueStuck({ ...sources, sandbox: health.sandbox, load, paused }),
  };
}

/** Returns a function that checks the agent from outside: by its lock, its API and Temporal. */
export function createObserver(
  config: Pick<Config, 'stateDir' | 'temporal'>,
  find: () => AgentHandle | undefined,
  log: Log,
): (timeoutSeconds: number) => Promise<Observation> {
  const tasks = new WorkflowTasks();
  return async (timeoutSeconds) => {
    const agent = find();
    if (!agent) return existsSync(stateFiles(config.stateDir).stopped) ? 'stopped' : 'gone';
    if (!agent.url) return 'starting';
    const signal = AbortSignal.timeout(timeoutSeconds * 1000);
    const alive = await fetch(`${agent.url}/healthz`, { signal }).catch(() => {});
    if (!alive?.ok) return 'silent';
    await alive.body?.cancel();
    if (agent.role === 'host') return IDLE;
    // Not being able to tell, as when PostgreSQL is down or the token is wrong, is no reason to restart.
    return readVitals(agent, config.temporal, tasks).catch((error: unknown) => {
      log.warn({}, `The agent answers, but its work could not be seen: ${messageOf(error)}`);
      return IDLE;
    });
  };
}
