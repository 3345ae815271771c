import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, test } from '@jest/globals';
import { run } from '../support/processes.js';

test('the host’s requests go through the operator’s proxy, but for loopback', async () => {
  const tunnels = [];
  const server = createServer((_, response) => response.end('direct')).on('connect', ({ url }, socket) => {
    tunnels.push(url);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  // 127.0.0.2 is loopback too, but not one of the names that are exempt.
  const script = `await (await import('./dist/process/outbound.js')).useOperatorProxy({ HTTP_PROXY: '127.0.0.1:${port}' });
    await fetch('http://127.0.0.2:${port}').catch(() => {});
    console.log(await (await fetch('http://127.0.0.1:${port}')).text());`;
  const { stdout } = await run(process.execPath, ['--input-type=module', '-e', script]);
  server.close();
  expect([tunnels, stdout]).toEqual([[`127.0.0.2:${port}`], 'direct\n']);
});
