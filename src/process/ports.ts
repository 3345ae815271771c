import { once } from 'node:events';
import { createServer, isIPv6, type AddressInfo } from 'node:net';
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

export function explainListenError({ host, port, variable }: Listener, error: unknown): PermanentError {
  if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE')
    return new PermanentError(
      `Port ${port} is in use. Stop the program that has it, or set ${variable} to another port.`,
    );
  return new PermanentError(
    `Cannot listen on ${host}:${port}: ${messageOf(error)}. Check ${variable} and the address.`,
  );
}

async function bindOnce(host: string, port: number): Promise<number> {
  const server = createServer((socket) => socket.destroy()).listen(port, host);
  await once(server, 'listening');
  const bound = (server.address() as AddressInfo).port;
  await once(server.close(), 'close');
  return bound;
}

export function freePort(): Promise<number> {
  return bindOnce('127.0.0.1', 0);
}

export async function requireFree(listener: Listener): Promise<void> {
  await bindOnce(listener.host, listener.port).catch((error: unknown) => {
    throw explainListenError(listener, error);
  });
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
