import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, test } from '@jest/globals';
import { findPeerUid, isOwnAccount } from '../../src/api/peer.js';

const ends = { localAddress: '127.0.0.1', localPort: 0x0c0a, remoteAddress: '127.0.0.1', remotePort: 0xd431 };
const HEAD = '  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode';
const row = (local, remote, uid, inode = 4711) =>
  `   1: ${local} ${remote} 01 00000000:00000000 00:00000000 00000000  ${uid}        0 ${inode} 1 0000000000000000 20`;
const ownEnd = row('0100007F:0C0A', '0100007F:D431', 1000);
const MAPPED = '0000000000000000FFFF00000100007F';

test.each([
  ['the far end, and not our own', row('0100007F:D431', '0100007F:0C0A', 1001), 1001],
  ['an IPv6 socket with an IPv4 address', row(`${MAPPED}:D431`, `${MAPPED}:0C0A`, 1001), 1001],
  ['nobody, for the same port at another address', row('0200007F:D431', '0100007F:0C0A', 1000), undefined],
  ['nobody, for the same port on its way elsewhere', row('0100007F:D431', '0100007F:0050', 1000), undefined],
  ['nobody, for a closed socket, which is listed as root’s', row('0100007F:D431', '0100007F:0C0A', 0, 0), undefined],
])('the peer is %s', (_, farEnd, uid) => {
  expect(findPeerUid([HEAD, ownEnd, farEnd, ''].join('\n'), ends)).toBe(uid);
});

test('a connection is the owner’s only while the owner holds it', async () => {
  const server = createServer({ allowHalfOpen: true }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const verdicts = [];
  for (const hasLeft of [false, true]) {
    const client = connect(server.address().port, '127.0.0.1');
    const [socket] = await once(server, 'connection');
    if (hasLeft) await once(client.destroy(), 'close');
    verdicts.push(await isOwnAccount(socket));
    for (const end of [client, socket]) end.destroy();
  }
  server.close();
  expect(verdicts).toEqual([true, false]);
});
