/** Finds the OS account at the other end of a local connection. Linux lists every TCP socket with its owner. */
import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { endianness } from 'node:os';
import ipaddr from 'ipaddr.js';

type Endpoints = Pick<Socket, 'localAddress' | 'localPort' | 'remoteAddress' | 'remotePort'>;

/** The kernel writes a table page by page, and may skip a row while other sockets come and go. */
const READS = 3;

/** Whether a table's `0100007F:0C0A` is this address and port. An IPv6 socket may hold an IPv4 address. */
function isEndpoint(field: string, address?: string, port?: number): boolean {
  const [hexAddress = '', hexPort = ''] = field.split(':');
  if (!address || Number.parseInt(hexPort, 16) !== port) return false;
  const bytes = Buffer.from(hexAddress, 'hex');
  const listed = ipaddr.fromByteArray([...(endianness() === 'LE' ? bytes.swap32() : bytes)]);
  return ipaddr.process(listed.toString()).toString() === ipaddr.process(address).toString();
}

/** The user id that owns the far end of a connection, in a table such as /proc/net/tcp. */
export function findPeerUid(table: string, endpoints: Endpoints): number | undefined {
  for (const row of table.split('\n')) {
    const [, local = '', remote = '', , , , , uid, , inode] = row.trim().split(/\s+/);
    // A socket that its program has closed has no inode, and is listed as root's whoever made it.
    if (inode === '0') continue;
    if (
      isEndpoint(local, endpoints.remoteAddress, endpoints.remotePort) &&
      isEndpoint(remote, endpoints.localAddress, endpoints.localPort)
    )
      return Number(uid);
  }
  return undefined;
}

async function readPeerUid(socket: Socket): Promise<number | undefined> {
  for (let read = 0; read < READS; read++) {
    for (const file of ['/proc/net/tcp', '/proc/net/tcp6']) {
      const uid = findPeerUid(await readFile(file, 'latin1').catch(() => ''), socket);
      if (uid !== undefined) return uid;
    }
  }
  return undefined;
}

const knownUids = new WeakMap<Socket, number | undefined>();

/** Whether the peer is this process's account, or root, which can read its files anyway. Only Linux can tell. */
export async function isOwnAccount(socket: Socket): Promise<boolean> {
  if (process.platform !== 'linux') return true;
  const uid = knownUids.get(socket) ?? (await readPeerUid(socket));
  knownUids.set(socket, uid);
  return uid === 0 || uid === process.geteuid?.();
}
