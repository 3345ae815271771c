import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer as createTcpServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { expect, test } from '@jest/globals';
import { request } from 'undici';
import { RetryableError, PermanentError } from '../../src/domain/errors.js';
import { proxyFor } from '../../src/domain/network/outbound.js';
import { checkRepositoryAccess } from '../../src/monitor/repository-access.js';
import { SignInError } from '../../src/ports/sign-in.js';
import { remoteFailure } from '../../src/workspace/git/errors.js';
import { createDispatcher } from '../../src/workspace/network/dispatcher.js';
import { serveGit } from './git-server.js';
import { afterTest, listen, never, Site } from './site.js';

/** It is loopback too, but not one of the names that go without the proxy. */
const FORGE = '127.0.0.2';

/** A repository behind a certificate that it signed itself. */
async function privateForge() {
  const site = new Site();
  const [key, authority] = [join(site.root, 'key.pem'), join(site.root, 'C# authority.pem')];
  const subject = ['-subj', '/CN=forge', '-addext', `subjectAltName=IP:${FORGE}`];
  const curve = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes'];
  execFileSync('openssl', ['req', '-x509', ...curve, '-keyout', key, '-out', authority, ...subject], { stdio: 'pipe' });
  await serveGit(site, async (handler) => {
    const server = createHttpsServer({ key: readFileSync(key), cert: readFileSync(authority) }, handler);
    await once(server.listen(0, FORGE), 'listening');
    afterTest(() => server.close().closeAllConnections());
    return { url: `https://${FORGE}:${server.address().port}` };
  });
  /** Whether the API's client and git get through, with these variables. */
  const reaches = async (variables) => {
    site.env = { PATH: process.env.PATH, ...variables };
    site.boot();
    const dispatcher = createDispatcher(site.env);
    afterTest(() => dispatcher.destroy());
    const attempts = [request(site.remote.url, { dispatcher }), site.workspaces.refresh(site.remote, never)];
    return (await Promise.allSettled(attempts)).map(({ status }) => status === 'fulfilled');
  };
  return { site, authority, reaches, port: Number(new URL(site.remote.url).port) };
}

test('git and the API trust a private authority by the same variables, and without one the cure is named', async () => {
  const { site, authority, reaches } = await privateForge();
  expect(await reaches({})).toEqual([false, false]);
  await expect(site.workspaces.checkAccess(site.remote)).rejects.toThrow(/NODE_EXTRA_CA_CERTS\.$/);
  for (const name of ['NODE_EXTRA_CA_CERTS', 'GIT_SSL_CAINFO', 'SSL_CERT_FILE', 'CURL_CA_BUNDLE'])
    expect([name, await reaches({ GIT_SSL_CAINFO: '/dev/null', [name]: authority })]).toEqual([name, [true, true]]);
  const folder = join(site.root, 'a:b');
  mkdirSync(folder);
  copyFileSync(authority, join(folder, '0123abcd.0'));
  expect(await reaches({ SSL_CERT_DIR: folder })).toEqual([true, true]);
});

test('git and the API take the same proxy, and go without it for the same hosts', async () => {
  const { authority, reaches, port } = await privateForge();
  const { server, url } = await listen(() => {});
  let tunnels = 0;
  server.on('connect', ({ headers }, socket) => {
    if (headers['proxy-authorization'] !== `Basic ${btoa('me:p@ss')}`)
      return socket.end('HTTP/1.1 407 No\r\nProxy-Authenticate: Basic realm="x"\r\nConnection: close\r\n\r\n');
    tunnels++;
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(port, FORGE), socket, () => {});
  });
  const proxy = url.replace('//', '//me:p%40ss@');
  for (const [variables, isProxied] of [
    [{ HTTPS_PROXY: proxy }, true],
    [{ HTTP_PROXY: proxy.replace('http://', '') }, true],
    [{ ALL_PROXY: proxy }, true],
    [{ https_proxy: proxy, NO_PROXY: '127.0.0.0/24' }, false],
    [{ https_proxy: proxy, NO_PROXY: `other ${FORGE}:${port}` }, false],
  ]) {
    tunnels = 0;
    expect(await reaches({ NODE_EXTRA_CA_CERTS: authority, ...variables })).toEqual([true, true]);
    expect([variables, tunnels]).toEqual([variables, isProxied ? 2 : 0]);
  }
});

test('both go through a SOCKS proxy', async () => {
  const { authority, reaches, port } = await privateForge();
  let tunnels = 0;
  const server = createTcpServer(async (socket) => {
    await once(socket, 'data');
    socket.write(Buffer.from([5, 0]));
    await once(socket, 'data');
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    tunnels++;
    pipeline(socket, connect(port, FORGE), socket, () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close());
  const ALL_PROXY = `socks5://127.0.0.1:${server.address().port}`;
  expect([await reaches({ NODE_EXTRA_CA_CERTS: authority, ALL_PROXY }), tunnels]).toEqual([[true, true], 2]);
});

test.each(['http://localhost:3000', 'https://127.0.0.1/a.git', 'http://[::1]:80', '/srv/a:b.git'])(
  '%s takes no proxy',
  (address) => expect(proxyFor(address, { ALL_PROXY: 'http://127.0.0.1:9' })).toBeUndefined(),
);

test.each([
  ["fatal: unable to access 'https://x/certificate-404.git/': The requested URL returned error: 503", RetryableError],
  ["fatal: unable to access 'https://x/not found.git/': Empty reply from server", RetryableError],
  [
    "remote: Page not found\nfatal: unable to access 'https://x/a.git/': The requested URL returned error: 502",
    RetryableError,
  ],
  [
    "remote: You hit a rate limit\nfatal: unable to access 'https://x/': The requested URL returned error: 403",
    RetryableError,
  ],
  ["fatal: unable to access 'https://x/': Received HTTP code 407 from proxy after CONNECT", RetryableError],
  ["fatal: Authentication failed for 'https://x/a.git/'", SignInError],
  ["fatal: repository 'https://x/rate limit.git/' not found", PermanentError],
])('git’s %j is told by its own words, and not by a name in it', (stderr, kind) => {
  expect(remoteFailure('acme/widgets', stderr).constructor).toBe(kind);
});

test('a host is in order while git reaches one repository, and a wrong token or a missing git is named', async () => {
  const site = new Site();
  await serveGit(site);
  const repositories = async () => ['acme/widgets', 'acme/gone'];
  const check = (change = {}) => {
    const remote = async (name) =>
      name === 'acme/gone' ? Promise.reject(new PermanentError('Gone')) : { ...site.remote, ...change };
    return checkRepositoryAccess({ name: 'github', remote, repositories }, site);
  };
  expect(await check()).toBeNull();
  expect(await check({ token: 'a-wrong-token' })).toMatchObject({ place: 'github', code: 'tokenRefused' });
  site.env.PATH = site.root;
  expect((await check()).detail).toMatch(/git was not found/);
});
