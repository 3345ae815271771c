// The supervisor: the first program in a Ticket's sandbox, which outlives the worker. It answers one request on each
// connection. This folder is plain JavaScript with no dependency, because Node runs it in there as it stands.
import { rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { watchBounds } from './bounds.mjs';
import { openBridge } from './bridges.mjs';
import { readFile, writeFile } from './files.mjs';
import { Jobs } from './jobs.mjs';
import { markedProcesses } from './processes.mjs';

/** @import { Request, Start } from '../protocol.js' */

const IDLE_MS = 600_000;

/** @type {Start} */
const start = JSON.parse(process.argv[2] ?? '');
// Models end their servers by name, and `pkill node` must not take the supervisor along.
process.title = 'supervisor';
process.chdir(start.control);

const jobs = new Jobs(start);

function exitIfIdle() {
  if (jobs.busy || markedProcesses(`SUPERAGENT_JOB=${start.owner}/`).length > 0) return;
  process.exit(0);
}

/** @param {Request} request */
function answer(request) {
  switch (request.op) {
    case 'start':
      request.bridges.forEach(openBridge);
      return jobs.start(request);
    case 'wait':
      return jobs.wait(request.id, request.ms);
    case 'kill':
      return jobs.kill(request.id);
    case 'abandon':
      return jobs.abandon();
    case 'retire':
      return exitIfIdle();
    case 'read':
      return readFile(start.directory, request.path, request.maxBytes);
    case 'write':
      return writeFile(start.directory, request.path, request.content);
  }
}

const idle = setInterval(exitIfIdle, IDLE_MS);
if (start.bounds) watchBounds(start.bounds, start.directory, jobs);

const server = createServer({ allowHalfOpen: true }, (socket) => {
  idle.refresh();
  socket.on('error', () => socket.destroy());
  void text(socket.iterator({ destroyOnReturn: false }))
    .then(async (request) => ({ value: await answer(JSON.parse(request)) }))
    .catch((error) => ({ error: { code: error.code, message: error.message } }))
    .then((reply) => socket.end(JSON.stringify(reply)));
});
rmSync('control.sock', { force: true, recursive: true });
server.listen('control.sock', () => process.stdout.write('ready'));
