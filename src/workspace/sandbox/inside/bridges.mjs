import { readdirSync, readlinkSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { Transform } from 'node:stream';
import { findJobs, procFile } from './processes.mjs';

/** @import { Socket } from 'node:net' */
/** @import { Bridge } from '../protocol.js' */

const REQUEST_LINE = /^[A-Z]+ \S+ HTTP\/1\.[01]\r\n/;

/** @type {Set<number>} */
const bridged = new Set();

/** Lets a port on the sandbox's own loopback lead to one of the host's sockets. @param {Bridge} bridge @returns {void} */
export function openBridge({ port, socket, isProxy }) {
  if (bridged.has(port)) return;
  bridged.add(port);
  const server = createServer({ allowHalfOpen: true }, (inner) => {
    const outer = connect({ path: socket, allowHalfOpen: true });
    inner.on('error', () => outer.destroy());
    const job = isProxy && findClientJob(inner);
    (job ? inner.pipe(nameJob(job)) : inner).pipe(outer);
    outer.on('error', () => inner.destroy()).pipe(inner);
  });
  server.on('error', () => bridged.delete(port)).listen(port, '127.0.0.1');
}

/**
 * Gives a connection's first request `job` as its proxy user, ahead of any that the client sends. Many clients send
 * none, and one that has saved the proxy's address sends an earlier job's.
 * @param {string} job
 */
function nameJob(job) {
  let isFirst = true;
  return new Transform({
    transform(/** @type {Buffer} */ chunk, _, done) {
      const end = isFirst && REQUEST_LINE.exec(chunk.toString('latin1'))?.[0].length;
      isFirst = false;
      if (!end) return done(null, chunk);
      const header = Buffer.from(`Proxy-Authorization: Basic ${btoa(`${job}:job`)}\r\n`);
      done(null, Buffer.concat([chunk.subarray(0, end), header, chunk.subarray(end)]));
    },
  });
}

/** The job whose process has the other end of `socket`. @param {Socket} socket */
function findClientJob({ localPort = 0, remotePort = 0 }) {
  const processes = [...findJobs()];
  const [first, ...others] = new Set(processes.map(([, job]) => job));
  // The kernel's table of connections is slow to read, and mostly only one job has processes.
  if (others.length === 0) return first;
  const [from, to] = [remotePort, localPort].map((port) => port.toString(16).padStart(4, '0'));
  const row = new RegExp(`^ *\\d+: \\w+:${from} \\w+:${to}(?: +\\S+){6} +([1-9]\\d*)`, 'im');
  const inode = (row.exec(procFile(process.pid, 'net/tcp')) ?? row.exec(procFile(process.pid, 'net/tcp6')))?.[1];
  return inode && processes.find(([pid]) => hasOpen(pid, `socket:[${inode}]`))?.[1];
}

/** @param {number} pid @param {string} target */
function hasOpen(pid, target) {
  const folder = `/proc/${pid}/fd`;
  return unlessGone(() => readdirSync(folder))?.some(
    (name) => unlessGone(() => readlinkSync(`${folder}/${name}`)) === target,
  );
}

/** @template T @param {() => T} read */
function unlessGone(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}
