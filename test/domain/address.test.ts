import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { bypassesProxy, isPublicAddress, parseHost, allowedAddresses } from '../../src/domain/network/address.js';

test.each(
  '127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.9 100.64.0.1 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 ::7f00:1 fe80::1 fc00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1 name'.split(
    ' ',
  ),
)('%s is not a public address', (address) => {
  expect(isPublicAddress(address)).toBe(false);
});

test('an address on the internet is public, unless it is this host’s own', () => {
  expect(['172.32.0.1', '::ffff:172.32.0.1', '2600::1'].map((address) => isPublicAddress(address))).toEqual([
    true,
    true,
    true,
  ]);
  expect(isPublicAddress('::ffff:172.32.0.1', ['172.32.0.1'])).toBe(false);
});

test('an IPv4 address is judged the same when it is written as IPv6', () => {
  fc.assert(
    fc.property(fc.ipV4(), (address) => isPublicAddress(address) === isPublicAddress(`::ffff:${address}`)),
    { seed: 1 },
  );
});

test.each([
  ['public', 'other.test', 443, 'public'],
  ['public', 'mirror.test', 80, 'any'],
  ['allowlist', 'MIRROR.test.', 443, 'any'],
  ['allowlist', 'db.test', 5432, 'any'],
  ['allowlist', 'db.test', 22, 'none'],
  ['allowlist', 'notmirror.test', 443, 'none'],
  ['allowlist', 'mirror.test.other.test', 443, 'none'],
  ['allowlist', 'a.cdn.test', 443, 'public'],
  ['allowlist', 'acdn.test', 443, 'none'],
  ['allowlist', '[fc00:0::1]', 80, 'any'],
  ['off', 'mirror.test', 443, 'none'],
])('with the network %s, %s:%d may have %s address', (network, host, port, reach) => {
  const allowedHosts = ['Mirror.test', 'db.test:5432', '*.cdn.test', '[fc00::1]:80'];
  expect(allowedAddresses({ host, port }, { network, allowedHosts })).toBe(reach);
});

test('no host is within reach of an empty allowlist', () => {
  const policy = { network: 'allowlist', allowedHosts: [] };
  fc.assert(
    fc.property(fc.string(), fc.nat(65_535), (host, port) => allowedAddresses({ host, port }, policy) === 'none'),
    { seed: 1 },
  );
});

test('an entry is read as people write it, and nonsense is none', () => {
  expect(parseHost(' https://Mirror.test:8443/ ')).toEqual({ host: 'mirror.test', port: 8443 });
  expect(parseHost('fc00:0::1')).toEqual({ host: 'fc00::1', port: undefined });
  expect(['', '*', 'a b', 'a.test/path', 'a.test:99999', 'user@a.test'].filter(parseHost)).toEqual([]);
});

test.each([
  ['*', 'a.test', true],
  ['x.test, .corp.test', 'git.corp.test', true],
  ['corp.test', 'notcorp.test', false],
  ['a.test:8080', 'a.test', false],
  ['10.0.0.0/8', '10.1.1.1', true],
  ['10.0.0.0/8', '::1', false],
  ['', 'a.test', false],
])('NO_PROXY=%s exempts %s: %s', (list, host, exempt) => {
  expect(bypassesProxy({ host, port: 443 }, list)).toBe(exempt);
});
