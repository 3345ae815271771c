import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { describe, expect, test } from '@jest/globals';
import { BLOCKS } from '../support/store.js';
import { listen, never, Site, until } from './site.js';

const TOKEN = 'registry-9c8b7a6f5e4d';
const curl = (url, flags = '') => `curl -sS -m 20 ${flags} ${url}`;
const proxied = (url, flags = '') => curl(url, `--noproxy '' ${flags}`);

describe('the proxy', () => {
  test('keeps the host’s services out of reach, by address or name, until the operator names one', async () => {
    const site = new Site();
    let reached = 0;
    const answer = (_, response) => (reached++, response.end('answered'));
    const [named, other] = [await listen(answer), await listen(answer)];
    const closed = await site.prepared({ network: 'public' });
    expect((await closed.run(curl(named.url, "--noproxy '*'"))).exitCode).toBe(7);
    for (const url of [named.url, `http://localhost:${named.port}`, `http://[::ffff:127.0.0.1]:${named.port}`]) {
      for (const tunnel of ['', '--proxytunnel'])
        expect(await closed.output(proxied(url, tunnel))).toMatch(/proxy refused .* loopback/);
    }
    expect(reached).toBe(0);

    for (const network of ['auto', 'public', 'allowlist']) {
      const opened = site.open({ network, allowedHosts: [`127.0.0.1:${named.port}`, `LOCALHOST:${named.port}`] });
      expect(
        await opened.must(`${proxied(named.url)}; ${proxied(`http://localhost:${named.port}`, '--proxytunnel')}`),
      ).toBe('answeredanswered');
      expect(await opened.output(proxied(other.url))).toMatch(/proxy refused .* not in allowedHosts/);
    }
    expect(await site.open({ network: 'off', allowedHosts: ['127.0.0.1'] }).output(proxied(named.url))).toMatch(
      /network is off/,
    );
    expect(reached).toBe(6);
  });

  test('notes a refusal once, on the job that asked, whichever job its client names', async () => {
    const workspace = await new Site().prepared({ network: 'allowlist' });
    const [bare, saved, cleared] = await Promise.all([1, 2, 3].map(() => listen((_, response) => response.end())));
    const gate = (name) => `until [ -e ${name} ]; do sleep 0.02; done`;
    const quiet = '-o /dev/null';
    await workspace.startJob('bystander', `echo "$http_proxy" > saved; ${gate('end')}`);
    const commands = {
      // Two requests on one connection, with no proxy user.
      bare: proxied(`${bare.url} ${quiet} ${bare.url}`, `${quiet} -x "\${http_proxy#*@}"`),
      saved: `${gate('saved')}; ${proxied(saved.url, `${quiet} -x "$(cat saved)"`)}`,
      cleared: `env -i ${proxied(cleared.url, `${quiet} --proxytunnel -x "\${http_proxy#*@}"`)} 2> /dev/null; true`,
    };
    for (const [id, command] of Object.entries(commands)) await workspace.startJob(id, command);
    for (const [id, { port }] of Object.entries({ bare, saved, cleared })) {
      const { output, mark } = await workspace.awaitJob(id, 100_000, never, { bytes: 0, notes: 0 });
      expect(output.match(/(?<=refused 127\.0\.0\.1:)\d+/g)).toEqual([String(port)]);
      expect((await workspace.awaitJob(id, 0, never, mark)).output).toBe('');
    }
    expect(await workspace.output('touch end')).toBe('');
    expect((await workspace.awaitJob('bystander', 100_000, never)).output).toBe('');
  });

  test('goes through the operator’s own proxy, whose credential stays outside', async () => {
    const seen = [];
    const upstream = await listen((request, response) => {
      seen.push([request.url, request.headers['proxy-authorization']]);
      response.end('from upstream');
    });
    const site = new Site({ env: { HTTP_PROXY: `http://user:hunter2@127.0.0.1:${upstream.port}` } });
    // Only the stand-in for the operator's proxy is ever told this name.
    const workspace = await site.prepared({ network: 'allowlist', allowedHosts: ['packages.test'] });
    expect(await workspace.must(`${curl('http://packages.test/x')}; ! env | grep hunter2`)).toBe('from upstream');
    expect(seen).toEqual([['http://packages.test/x', `Basic ${btoa('user:hunter2')}`]]);
  });

  test('serves a running job again once a new worker waits for it', async () => {
    const site = new Site({ state: 'long-'.repeat(30) });
    const { url } = await listen((_, response) => response.end('answered'));
    const settings = { allowedHosts: [url] };
    await (
      await site.prepared(settings)
    ).startJob('patient', `until [ -e go ] && ${proxied(url)} 2> /dev/null; do sleep 0.02; done`);
    await site.workspaces.close();
    site.boot();
    const workspace = site.open(settings);
    await workspace.writeFile('go', Buffer.from(''));
    expect((await workspace.awaitJob('patient', 100_000, never)).output).toBe('answered');
  });
});

test('a Ticket can start a server and test it, and another Ticket cannot reach it', async () => {
  const site = new Site();
  const [own, other] = [await site.prepared(), await site.prepared({}, 2)];
  await own.must(`node -e "require('http').createServer((_, r) => r.end('own')).listen(8080, '127.0.0.1')" &`);
  await until(async () => (await own.output(curl('http://localhost:8080'))) === 'own');
  expect((await other.run(curl('http://localhost:8080'))).exitCode).toBe(7);
});

describe('a private registry', () => {
  async function registry(site, authorization = `Bearer ${TOKEN}`) {
    const folder = join(site.root, 'package');
    mkdirSync(folder);
    writeFileSync(join(folder, 'package.json'), '{"name": "answer", "version": "1.0.0"}');
    writeFileSync(join(folder, 'index.js'), 'module.exports = 42');
    const tarball = execFileSync('tar', ['-cz', '-C', site.root, 'package']);
    const requests = [];
    const { url } = await listen((request, response) => {
      requests.push(`${request.method} ${request.url}`);
      if (request.headers.authorization !== authorization) return response.writeHead(401).end();
      if (request.url === '/npm/moved.tgz') return response.writeHead(302, { location: `${url}/npm/answer.tgz` }).end();
      if (request.url === '/npm/answer.tgz') return response.end(tarball);
      const versions = { '1.0.0': { name: 'answer', version: '1.0.0', dist: { tarball: `${url}/npm/moved.tgz` } } };
      response.setHeader('content-type', 'application/json');
      response.end(
        JSON.stringify({
          name: 'answer',
          'dist-tags': { latest: '1.0.0' },
          versions,
          echo: request.headers.authorization,
        }),
      );
    });
    return { requests, entry: { url: `${url}/npm/`, tokenVariable: 'NPM_TOKEN' } };
  }

  test.each(['required', 'off'])(
    'lets a project install and pass its tests with no token in sight, sandbox %s',
    async (sandbox) => {
      const project = {
        scripts: { test: `node -e "assert.equal(require('answer'), 42)"` },
        dependencies: { answer: '1' },
      };
      const site = new Site({ sandbox, env: { NPM_TOKEN: TOKEN }, files: { 'package.json': JSON.stringify(project) } });
      const { entry } = await registry(site);
      const workspace = await site.prepared({
        network: 'allowlist',
        registries: [entry],
        setup: 'npm install --no-audit',
      });
      await workspace.must('npm test');
      const search = `{ env; cat /proc/$PPID/environ; find . ~ $TMPDIR -type f -exec cat {} +; ${curl('${npm_config_registry}answer')}; } | grep -aoE 'npm_config_regi[s]try=|${TOKEN.slice(3, -1)}[d]' | sort -u`;
      expect(await workspace.must(search)).toBe('npm_config_registry=');
    },
  );

  test('serves a lock file that names the registry’s own address', async () => {
    const site = new Site({ env: { NPM_TOKEN: TOKEN } });
    const { entry } = await registry(site);
    const project = { dependencies: { answer: '1' } };
    const packages = { '': project, 'node_modules/answer': { version: '1.0.0', resolved: `${entry.url}answer.tgz` } };
    const lock = JSON.stringify({ lockfileVersion: 3, packages });
    site.commit('main', { 'package.json': JSON.stringify(project), 'package-lock.json': lock });
    const workspace = await site.prepared({ registries: [entry] });
    expect(await workspace.must(`npm ci --fetch-retries 0 > /dev/null && node -p "require('answer')"`)).toBe('42');
  });

  test('gets only reads under its own address, and none with the network off', async () => {
    const site = new Site({ env: { NPM_TOKEN: 'user:password' } });
    const { entry, requests } = await registry(site, `Basic ${btoa('user:password')}`);
    const registries = [{ ...entry, scheme: 'basic', variable: 'MIRROR' }];
    const workspace = await site.prepared({ registries });
    const status = (path, flags = '') =>
      curl(`"$MIRROR${path}"`, `--path-as-is -o /dev/null -w '%{http_code} ' ${flags}`).replace(
        /\$MIRROR/,
        '${MIRROR}',
      );
    const probes = [
      status('answer'),
      status('answer', '-X PUT'),
      status('../admin'),
      status('..%2fadmin'),
      status('../npm-admin'),
    ];
    expect(await workspace.must(probes.join(';'))).toBe('200 405 403 403 403');
    expect(await site.open({ registries, network: 'off' }).must(status('answer'))).toBe('403');
    delete site.env.NPM_TOKEN;
    expect(await workspace.must(curl('${MIRROR}answer'))).toMatch(/has not set NPM_TOKEN/);
    expect(requests).toEqual(['GET /npm/answer']);
  });

  test('is reached through the operator’s own proxy', async () => {
    const site = new Site({ env: { NPM_TOKEN: TOKEN } });
    const { entry, requests } = await registry(site);
    const upstream = await listen();
    upstream.server.on('connect', (_, socket) => {
      const target = connect(Number(new URL(entry.url).port), '127.0.0.1');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(socket, target, socket, () => undefined);
    });
    site.env.http_proxy = upstream.url;
    // Only the stand-in for the operator's proxy is ever told this name.
    const workspace = await site.prepared({ registries: [{ ...entry, url: 'http://packages.test/npm/' }] });
    expect(await workspace.must(curl('${npm_config_registry}answer'))).toMatch(/"latest"/);
    expect(requests).toEqual(['GET /npm/answer']);
  });

  test('cannot be saved with its credential in the address', () => {
    const parse = (url) => BLOCKS.executor.safeParse({ registries: [{ url, tokenVariable: 'NPM_TOKEN' }] }).success;
    expect([parse('https://mirror.test/@acme/'), parse('https://user:token@mirror.test/'), parse('file:///x')]).toEqual(
      [true, false, false],
    );
  });
});
