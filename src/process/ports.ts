import { once } from 'node:events';
import { createServer, isIPv6, type AddressInfo, type Server } from 'node:net';
import { messageOf, PermanentError } from '../domain/errors.js';

export interface Listener {
  host: string;
  port: number;
  /** The variable that sets the port. */
  variable: string;
}

/** Where a program on this machine reaches a listener. */
export function listenerUrl({ host, port }: Pick<Listener, 'host' | 'port'>): string {
  const name = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return `http://${isIPv6(name) ? `[${name}]` : name}:${port}`;
}

/** Waits until `server` listens, or throws why it cannot and which variable to change. */
export async function waitForListening(server: Server, { host, port, variable }: Listener): Promise<void> {
  await once(server, 'listening').catch((error: NodeJS.ErrnoException) => {
    throw new PermanentError(
      error.code === 'EADDRINUSE'
        ? `Port ${port} is in use. Stop the program that has it, or set ${variable} to another port.`
        : `Cannot listen on ${host}:${port}: ${messageOf(error)}. Check ${variable} and the address.`,
    );
  });
}

/** Binds the port for a moment, and returns its number. */
export async function requireFree(listener: Listener): Promise<number> {
  const server = createServer((socket) => socket.destroy()).listen(listener.port, listener.host);
  await waitForListening(server, listener);
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export function freePort(): Promise<number> {
  return requireFree({ host: '127.0.0.1', port: 0, variable: 'the loopback interface' });
}

export function requireDistinct(listeners: Listener[]): void {
  for (const listener of listeners) {
    const first = listeners.find(({ port }) => port === listener.port);
    if (first && first !== listener)
      throw new PermanentError(
        `${first.variable} and ${listener.variable} are both ${first.port}. Give each its own port.`,
      );
  }
}
