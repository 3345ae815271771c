// Names under .test are only ever told to this file's stand-in for the operator's proxy, which answers for them.
import { execFileSync } from 'node:child_process';
import dns from 'node:dns/promises';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, jest, test } from '@jest/globals';
import { removeTree } from '../../src/workspace/folders.js';
import { ProxyAuthority } from '../../src/workspace/network/proxy-authority.js';
import { findOnPath, findProgram } from '../../src/workspace/programs.js';
import { git, listen, never, Site, temporaryFolder, until } from './site.js';

const { lookup } = dns;
jest
  .spyOn(dns, 'lookup')
  .mockImplementation(async (name, options) => (name.endsWith('.test') ? [] : lookup(name, options)));

const curl = (url, flags = '') => `curl -s -m 60 --noproxy '' ${flags} '${url}'`;
const lock = (url) => ({ 'package-lock.json': JSON.stringify({ packages: { a: { resolved: url } } }) });

/** A private repository on a host that has only git and `tools`, and whose proxy is the whole internet. */
async function world({ files, tools = [], env = {}, answer = (_, response) => response.end('answered') } = {}) {
  const folder = temporaryFolder();
  const requests = [];
  const handle = async (request, response) => {
    const { href } = new URL(request.url, `https://${request.headers.host}`);
    requests.push({ line: `${request.method} ${href}`, headers: request.headers, body: await text(request) });
    answer(href, response);
  };
  const authority = new ProxyAuthority(folder);
  const proxy = await listen(handle);
  proxy.server.on('connect', async ({ url }, socket) => {
    const server = createServer(await authority.issue(url.split(':')[0]), handle);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    server.emit('connection', socket);
  });
  writeFileSync(join(folder, 'ca.pem'), await authority.certificate());
  const site = new Site({ files });
  const bwrap = await findProgram(
    { name: 'bwrap', variable: 'SUPERAGENT_BWRAP', condaPackage: 'bubblewrap' },
    site.env,
  );
  for (const tool of ['git', 'sh', ...tools]) symlinkSync(await findOnPath(tool, process.env), join(folder, tool));
  symlinkSync(process.execPath, join(folder, 'node'));
  const own = { PATH: folder, HOME: folder, SUPERAGENT_BWRAP: bwrap, SSL_CERT_FILE: join(folder, 'ca.pem') };
  Object.assign(site.env, own, { all_proxy: proxy.url }, env);
  return { site, folder, requests, lines: () => requests.map(({ line }) => line) };
}

describe('by default', () => {
  test('only a repository that is known to be public gets the public network', async () => {
    const { site, lines } = await world();
    const workspace = await site.prepared();
    const fetched = async (isPublic) => {
      await site.workspaces.refresh({ ...site.remote, isPublic }, never);
      await site.workspaces.close();
      site.boot();
      return site.open().output(curl('https://other.test/', '-k'));
    };
    expect(await workspace.output(curl('http://other.test/'))).toMatch(/refused other\.test:80: it is no package/);
    expect(lines()).toEqual([]);
    expect(await fetched(true)).toBe('answered');
    expect(await fetched(false)).toMatch(/refused other\.test:443/);
    expect(lines()).toEqual(['GET https://other.test/']);
    expect(site.refused).toEqual([
      [1, 'other.test:80'],
      [1, 'other.test:443'],
    ]);
  });

  test('setup has the public network only where it runs the default branch’s own code', async () => {
    const { site, lines } = await world();
    git(site.bare, 'update-ref', 'refs/pull/7/head', site.commit('theirs', { 'b.md': 'B' }));
    site.commit('agent/task-3', { 'c.md': 'C' });
    const settings = { setup: 'curl -s "http://other.test/$DSH_SUPERAGENT_TICKET"' };
    const own = await site.prepared(settings, 1);
    await site.prepared(settings, 2, { pull: 7, branch: 'theirs' });
    await site.prepared(settings, 3);
    await own.must(settings.setup);
    // The Executor has had this home, and may have left a program there for setup to run.
    await removeTree(join(site.stateDir, 'tickets/1/work'));
    await own.make();
    expect(lines()).toEqual(['GET http://other.test/1']);
  });

  test('a tunnel that setup left open is closed before the first command', async () => {
    const { site, requests } = await world({ answer: () => undefined });
    const setup = `{ ${curl('https://other.test/', '-k')}; echo $? > ended; } & until [ -e go ]; do sleep 0.02; done`;
    const workspace = site.open({ setup });
    const made = workspace.make();
    await until(() => requests.length > 0);
    writeFileSync(join(site.stateDir, 'tickets/1/work/task-1/go'), '');
    await made;
    // 28 would be curl's own time limit.
    expect(await workspace.must('until [ -s ended ]; do sleep 0.02; done; cat ended')).toMatch(/^(52|56)$/);
  });
});

describe('a package source', () => {
  test('of the default branch’s lock file can be read, and is sent nothing but the address', async () => {
    const { site, requests, lines } = await world({ files: lock('https://npm.test/a/-/a-1.tgz') });
    const workspace = await site.prepared();
    const extras = `-X GET -d words -u name:words -H 'X-Note: words' -H 'Cookie: words' -H 'Host: words.test'`;
    expect(await workspace.must(curl('https://npm.test/b', extras))).toBe('answered');
    expect(await workspace.output(curl('https://npm.test/b', '-T package-lock.json'))).toMatch(
      /refused npm\.test:443: a package source is for reading only/,
    );
    expect(lines()).toEqual(['GET https://npm.test/b']);
    expect(JSON.stringify(requests)).not.toMatch(/words/);

    await site.open({ allowedHosts: ['npm.test:443'] }).must(curl('https://npm.test/b', '-d words'));
    expect(requests[1]).toMatchObject({ line: 'POST https://npm.test/b', body: 'words' });
  });

  test('is none if only a branch or the Executor names it, or if a lock file names a private address', async () => {
    let reached = 0;
    const service = await listen((_, response) => (reached++, response.end()));
    const { site, lines } = await world({ files: lock(`${service.url}/a/-/a-1.tgz`) });
    site.commit('agent/task-1', lock('https://branch.test/a/-/a-1.tgz'));
    const workspace = await site.prepared();
    await workspace.must('echo registry=https://own.test > .npmrc; git add -A; git commit -qm x');
    for (const url of ['https://branch.test/a', 'https://own.test/a'])
      expect(await workspace.output(curl(url))).toMatch(/is no package source/);
    for (const flags of ['', '--proxytunnel'])
      expect(await workspace.output(curl(service.url, flags))).toMatch(/loopback, private/);
    expect([reached, lines()]).toEqual([0, []]);
  });

  test('of the host’s npm serves an install, through a redirect to a host that stays closed, and takes no publish', async () => {
    const packed = temporaryFolder();
    mkdirSync(join(packed, 'package'));
    writeFileSync(join(packed, 'package/package.json'), '{"name": "a", "version": "1.0.0"}');
    const dist = { tarball: 'https://npm.test/a/-/a-1.0.0.tgz' };
    const answer = (url, response) => {
      if (url === dist.tarball) response.writeHead(302, { location: 'https://store.test/a' }).end();
      else if (url === 'https://store.test/a') response.end(execFileSync('tar', ['-cz', '-C', packed, 'package']));
      else response.end(JSON.stringify({ name: 'a', versions: { '1.0.0': { name: 'a', version: '1.0.0', dist } } }));
    };
    const files = { 'package.json': '{"name": "b", "version": "2.0.0"}', '.npmrc': 'registry=https://npm.test' };
    const { site, folder, lines } = await world({ files, tools: ['npm'], answer });
    writeFileSync(join(folder, '.npmrc'), 'registry=https://npm.test/\n');
    const workspace = await site.prepared();
    expect(await workspace.must('npm install a > /dev/null && ls node_modules')).toBe('a');
    expect(await workspace.output('npm publish --//npm.test/:_authToken=theirs')).toMatch(/for reading only/);
    expect(await workspace.output(curl('https://store.test/a'))).toMatch(/no package source \(npm\.test\)/);
    expect(lines().filter((line) => !line.startsWith('GET'))).toEqual([]);
  });

  test('of the host may be private, and its redirect opens no other private address', async () => {
    let reached = 0;
    const service = await listen((_, response) => (reached++, response.end()));
    const mirror = await listen(({ url }, response) =>
      response.writeHead(url === '/moved' ? 302 : 200, { location: service.url }).end('mirrored'),
    );
    const { site } = await world({ env: { npm_config_registry: `${mirror.url}/npm/` } });
    const workspace = await site.prepared();
    expect(await workspace.must(`${curl(mirror.url)}; ${curl(mirror.url, '--proxytunnel')}`)).toBe('mirroredmirrored');
    expect(await workspace.output(curl(`${mirror.url}/moved`))).toMatch(/loopback, private/);
    expect(await site.open({ network: 'allowlist' }).output(curl(mirror.url))).toMatch(/not in allowedHosts/);
    expect(reached).toBe(0);
  });

  test('that is a Python index opens the host of its downloads', async () => {
    const answer = (url, response) =>
      response.end(/simple/.test(url) ? '<a href="https://files.test/a.whl">' : 'wheel');
    const { site } = await world({ env: { PIP_INDEX_URL: 'https://py.test/simple' }, answer });
    const workspace = await site.prepared();
    expect(await workspace.output(curl('https://files.test/a.whl'))).toMatch(/is no package source/);
    await workspace.must(curl('https://py.test/simple/a/'));
    expect(await workspace.must(curl('https://files.test/a.whl'))).toBe('wheel');
  });

  test('is named to the operator when a client does not trust the proxy', async () => {
    const { site } = await world({ files: lock('https://npm.test/a/-/a-1.tgz') });
    const workspace = await site.prepared();
    await workspace.run(`env -u CURL_CA_BUNDLE -u SSL_CERT_FILE ${curl('https://npm.test/a')}`);
    await until(() => site.refused.length > 0);
    expect(site.refused).toEqual([[1, 'npm.test:443']]);
  });
});

test('a refusal goes with the result of the command that met it, for every reader', async () => {
  const { site } = await world();
  const workspace = await site.prepared();
  const go = 'until [ -e go ]; do sleep 0.02; done';
  await workspace.startJob('slow', `git ls-remote https://forge.test/a 2> /dev/null; ${go}`);
  await workspace.startJob('daemon', `{ ${go}; ${curl('https://late.test/')}; } &`);
  await until(() => site.refused.length > 0);
  expect((await workspace.awaitJob('daemon', 100_000, never)).output).toBe('');
  expect(await workspace.output('echo other')).toBe('other');

  await workspace.writeFile('go', Buffer.from(''));
  await until(() => site.refused.length > 1);
  expect(await workspace.output('true')).toBe('');
  expect((await workspace.awaitJob('daemon', 0, never)).output).toMatch(/proxy refused late\.test:443/);
  const { output } = await workspace.awaitJob('slow', 100_000, never);
  expect(output).toMatch(/^\n\[The sandbox’s proxy refused forge\.test:443.*\]$/);
  site.boot();
  expect((await site.open().awaitJob('slow', 0, never)).output).toBe(output);
});
