import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import type { Server } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { join } from 'node:path';
import type { WorkspaceSettings } from '../domain/settings/workspace.js';
import type { Confinement } from './confinement.js';
import { PROXY_VARIABLE } from './host.js';
import type { Bridge } from './protocol.js';
import { createProxy } from './proxy.js';
import { createRegistryRelay } from './registry.js';
import { listenAt } from './sockets.js';

/** On the sandbox's own loopback. The registries take the ports after it. */
const PROXY_PORT = 28_128;
const LOOPBACK = 'localhost,127.0.0.1,::1,0.0.0.0';

interface Gateway {
  settings: WorkspaceSettings;
  servers: Map<number, Promise<Server>>;
  connections: Set<Socket>;
  refusals: Set<string>;
}

/** The host's servers for each live sandbox: its proxy, and a relay for each registry. */
export class Gateways {
  #open = new Map<string, Gateway>();

  /** Makes sure that they listen, under today's settings, and says how commands find them. */
  async open(confinement: Confinement): Promise<{ variables: Record<string, string>; bridges: Bridge[] }> {
    const { host, spec, owner } = confinement.folder;
    const { settings } = spec;
    const gateway = this.#open.get(owner) ?? {
      settings,
      servers: new Map(),
      connections: new Set(),
      refusals: new Set(),
    };
    this.#open.set(owner, Object.assign(gateway, { settings }));

    const bridges: Bridge[] = [];
    const serve = async (port: number, create: () => Server): Promise<string> => {
      const listening = gateway.servers.get(port) ?? listen(create(), port, gateway, confinement);
      gateway.servers.set(port, listening);
      const server = await listening;
      if (!confinement.sandboxed) return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
      bridges.push({ port, socket: join(confinement.inside('gateway'), `${port}.sock`) });
      return `http://127.0.0.1:${port}`;
    };

    const variables: Record<string, string> = {};
    if (confinement.sandboxed) {
      const onRefusal = (reason: string): void => {
        if (gateway.refusals.size < 5) gateway.refusals.add(reason);
      };
      const proxy = await serve(PROXY_PORT, () =>
        createProxy({ policy: () => gateway.settings, env: host.env, onRefusal }),
      );
      for (const [name, value] of Object.entries({ http_proxy: proxy, https_proxy: proxy, no_proxy: LOOPBACK })) {
        variables[name] = variables[name.toUpperCase()] = value;
      }
    } else {
      for (const [name, value] of Object.entries(host.env))
        if (value && PROXY_VARIABLE.test(name)) variables[name] = value;
    }
    for (const [index, { url, variable }] of settings.registries.entries()) {
      const relay = (): Server =>
        createRegistryRelay(host, () =>
          gateway.settings.network === 'off' ? undefined : gateway.settings.registries[index],
        );
      variables[variable] = (await serve(PROXY_PORT + 1 + index, relay)) + new URL(url).pathname;
    }
    return { variables, bridges };
  }

  takeRefusals(owner: string): string[] {
    const refusals = [...(this.#open.get(owner)?.refusals ?? [])];
    this.#open.get(owner)?.refusals.clear();
    return refusals;
  }

  async close(owner: string): Promise<void> {
    const gateway = this.#open.get(owner);
    if (!gateway) return;
    this.#open.delete(owner);
    for (const server of await Promise.allSettled(gateway.servers.values()))
      if (server.status === 'fulfilled') server.value.close();
    for (const connection of gateway.connections) connection.destroy();
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#open.keys()].map((owner) => this.close(owner)));
  }
}

async function listen(
  server: Server,
  port: number,
  gateway: Gateway,
  { folder, sandboxed }: Confinement,
): Promise<Server> {
  // One Ticket must not use up the worker's file descriptors.
  server.maxConnections = 256;
  server.unref().on('connection', (socket: Socket) => {
    gateway.connections.add(socket.once('close', () => gateway.connections.delete(socket)));
  });
  server.on('error', (error) =>
    folder.host.log.warn({ ticket: folder.spec.ticket, error }, 'The sandbox’s gateway failed'),
  );
  try {
    await mkdir(folder.path('gateway'), { recursive: true });
    if (sandboxed) await listenAt(server, join(folder.path('gateway'), `${port}.sock`));
    else await once(server.listen(0, '127.0.0.1'), 'listening');
    return server;
  } catch (error) {
    gateway.servers.delete(port);
    throw error;
  }
}
