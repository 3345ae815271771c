// Starts the Temporal server, in whatever network it was itself started in, and opens connections to it for the agent.
// A socket stays in the network where it was made, so once one is handed over, no byte passes through this process.
// It is plain JavaScript with no dependency, because Node runs it as it stands.
import { spawn } from 'node:child_process';
import { connect } from 'node:net';

/**
 * The server would outlive a killed agent. So a shell waits beside it for the end of a pipe that only the agent holds,
 * and then kills it. The server itself takes over the process id that we are given.
 */
const TIED_TO_AGENT = 'exec 3<&0; (read _ <&3; kill -KILL $$) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-';

const server = spawn('/bin/sh', ['-c', TIED_TO_AGENT, 'sh', ...process.argv.slice(2)], { stdio: 'inherit' });
server.on('exit', () => process.exit());
process.send?.({ pid: server.pid });

process.on('message', (/** @type {'stop' | { id: number, port: number }} */ request) => {
  if (request === 'stop') return void server.kill();
  const { id, port } = request;
  // Paused, since a gRPC server speaks first, and what is read here never reaches the agent.
  const socket = connect(port, '127.0.0.1').pause();
  socket.on('connect', () => process.send?.({ id }, socket)).on('error', () => process.send?.({ id }));
});
