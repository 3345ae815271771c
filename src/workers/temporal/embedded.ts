import { writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../domain/failure.js';
import type { Log } from '../../domain/log.js';
import type { Config } from '../config.js';
import type { Lifetime } from '../lifetime.js';
import { requireFree, type Listener } from '../ports.js';
import { stateFiles } from '../state-dir.js';
import { waitFor } from '../wait.js';
import { findTemporal } from './program.js';
import { endOrphan, spawnServer, type ServerProcess } from './server-process.js';
import { adoptStrayDatabase } from './stray-database.js';

type Ports = NonNullable<Config['temporal']['embedded']>;

const DYNAMIC_CONFIG = {
  // At its default of 20, this limit is most of the time that a short activity takes.
  'history.transferProcessorMaxPollRPS': 1000,
  'system.enableActivityEagerExecution': true,
  // One process serves each queue, and partitions would only add a hop.
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
  'frontend.enableServerVersionCheck': false,
};

function serverArguments({ server, ui }: Ports, namespace: string, database: string): string[] {
  return [
    ['server', 'start-dev', '--disable-config-file', '--log-level', 'error'],
    ['--ip', server.host, '--port', String(server.port), '--ui-port', String(ui.port)],
    ['--db-filename', database, '--sqlite-pragma', 'journal_mode=wal', '--namespace', namespace],
    Object.entries(DYNAMIC_CONFIG).flatMap(([key, value]) => ['--dynamic-config-value', `${key}=${value}`]),
  ].flat();
}

function accepts({ host, port }: Listener): Promise<boolean> {
  const socket = connect(port, host);
  const answer = new Promise<boolean>((resolve) => {
    socket.on('connect', () => resolve(true)).on('error', () => resolve(false));
  });
  return answer.finally(() => socket.destroy());
}

/** A server whose parent was killed a moment ago may still be letting go of its ports. */
async function awaitFree(listener: Listener): Promise<void> {
  await waitFor(async () => !(await accepts(listener)), 1000);
  await requireFree(listener);
}

/** Runs a Temporal server on the state directory for this lifetime, and starts it again whenever it dies. */
export async function embedTemporal(config: Config, ports: Ports, log: Log, lifetime: Lifetime): Promise<void> {
  const { temporal: database, temporalPid } = stateFiles(config.stateDir);
  await endOrphan(temporalPid, database);
  await Promise.all([ports.server, ports.ui].map(awaitFree));
  await adoptStrayDatabase(config, log);
  const slow = setTimeout(() => log.info({}, 'Installing Temporal’s CLI into the cache. This happens once.'), 2000);
  const program = await findTemporal(config.env).finally(() => clearTimeout(slow));
  // The server reads this name as a URI, in which `#`, `?` and `%` are special. So it runs in the database's folder.
  const command = [program, ...serverArguments(ports, config.temporal.namespace, basename(database))];

  const launch = async (): Promise<ServerProcess> => {
    const launched = spawnServer(command, config.stateDir, (line) => log.debug({ part: 'temporal' }, line));
    await writeFile(temporalPid, String(launched.pid)).catch((error: unknown) => log.debug({ error }, 'No pid file'));
    return launched;
  };
  let server = await launch();
  lifetime.defer(() => server.stop());

  const isUp = await waitFor(async () => server.hasEnded() || (await accepts(ports.server)), 60_000);
  if (!isUp || server.hasEnded()) {
    await server.stop();
    throw new Refusal(`The embedded Temporal server did not start on ${database}. It said:\n${await server.ended}`);
  }

  const keepAlive = async () => {
    for (;;) {
      const said = await server.ended;
      if (lifetime.signal.aborted) return;
      log.warn({ said }, 'The embedded Temporal server ended. Starting it again.');
      await sleep(500);
      if (!lifetime.signal.aborted) server = await launch();
    }
  };
  keepAlive().catch((error: unknown) => lifetime.fail(error));
}
