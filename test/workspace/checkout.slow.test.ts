import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { serveGit } from './git-server.js';
import { git, listen, never, SECRET, Site, temporaryFolder } from './site.js';

const hash = (text) => createHash('sha256').update(text).digest('hex');
const pointer = (text) => `version https://git-lfs.github.com/spec/v1\noid sha256:${hash(text)}\nsize ${text.length}\n`;

test('LFS files come from the repository’s own Forge, and the token goes nowhere else', async () => {
  const elsewhere = [];
  const other = await listen((request, response) => (elsewhere.push(request.url), response.end()));
  const storage = await listen((request, response) =>
    response.end(request.headers.authorization === 'Bearer once' ? 'A large picture' : 'Refused'),
  );
  const site = new Site({
    files: {
      'art/.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n',
      '.lfsconfig': `[lfs]\nurl = ${other.url}\n`,
      'art/a b.bin': pointer('A large picture'),
      'art/wrong.bin': pointer('Another picture'),
    },
  });
  const server = await serveGit(site);
  server.fault = (request, response) => {
    if (request.url !== '/widgets.git/info/lfs/objects/batch') return false;
    const download = { href: `${storage.url}/object`, header: { authorization: 'Bearer once' } };
    const objects = ['A large picture', 'Another picture'].map((text) => ({ oid: hash(text), actions: { download } }));
    return response.end(JSON.stringify({ objects }));
  };
  const workspace = await site.prepared();
  expect(await workspace.must('cat "art/a b.bin"')).toMatch(
    /^A large picture\n\[1 of the Git LFS files are only pointers/,
  );
  expect(await workspace.must('touch art/*; git status --short; rm art/a*; git checkout -q art; cat art/a*')).toBe(
    'A large picture',
  );
  expect(
    await workspace.must(
      'echo new > art/new.bin; git add -A; git commit -qm New; rm art/new.bin; git checkout -q art; cat art/new.bin',
    ),
  ).toBe('new');
  const push = workspace.push({ remote: site.remote, branch: 'agent/task-1', base: 'main', pushed: [] }, never);
  await expect(push).rejects.toThrow('LFS');
  expect(elsewhere).toEqual([]);
});

function addSubmodule(site, branch, name) {
  const folder = join(site.root, `${name}.git`);
  mkdirSync(folder, { recursive: true });
  git(folder, 'init');
  writeFileSync(join(folder, 'name'), `${name}\n`);
  git(folder, 'add', '-A');
  git(folder, 'commit', '-m', 'First');
  git(site.clone, '-c', 'protocol.file.allow=always', 'submodule', 'add', `../${name}.git`, `lib/${name}`);
  git(site.clone, 'commit', '-m', 'Add a submodule');
  git(site.clone, 'push', 'origin', `HEAD:${branch}`);
}

test('a snapshot that was built without a submodule is enough only while that is still missing', async () => {
  const setup = 'setup: date +%s%N > stamp; cat lib/parts/name > built || true';
  const site = new Site({ files: { '.superagent.yml': setup } });
  addSubmodule(site, 'refs/heads/main', 'parts');
  const server = await serveGit(site);
  const stampOf = async (ticket) => (await (await site.prepared({}, ticket)).must('cat stamp')).split('\n')[0];

  server.fault = ({ url }, response) => url.startsWith('/parts.git') && response.writeHead(404).end();
  expect(await stampOf(1)).toBe(await stampOf(2));
  server.fault = undefined;
  expect(await (await site.prepared({}, 3)).must('cat built')).toBe('parts');
});

test('only the submodules that the default branch names are fetched with the token', async () => {
  const site = new Site({ files: { '.superagent.yml': 'setup: cp lib/parts/name lib/parts/built', 'a.md': 'A\n' } });
  addSubmodule(site, 'refs/heads/main', 'parts');
  addSubmodule(site, 'refs/pull/7/head', 'payroll');
  const server = await serveGit(site);

  const guest = await site.prepared({}, 1, { branch: 'theirs', pull: 7 });
  expect(await guest.must('cat lib/*/name lib/parts/built')).toMatch(
    /^parts\nparts\n+\[These submodules are empty.*: lib\/payroll\./,
  );
  expect(await guest.must(`grep -rl ${SECRET.slice(0, 8)} . ~ || git submodule status lib/parts`)).toMatch(
    /^\w{40} lib\/parts/,
  );
  expect(server.requests.join()).not.toContain('payroll');
});

test.each([true, false])(
  'the host’s mirror works with no setting and gets no login (public repository: %s)',
  async (isPublic) => {
    const asked = [];
    const mirror = await listen((request, response) => {
      asked.push([request.method, request.url, request.headers.authorization]);
      response.setHeader('content-type', 'application/json');
      response.end(
        JSON.stringify({ name: 'left', 'dist-tags': { latest: '1.2.3' }, versions: { '1.2.3': { version: '1.2.3' } } }),
      );
    });
    const home = temporaryFolder();
    writeFileSync(join(home, '.npmrc'), `registry=http://me:password@127.0.0.1:${mirror.port}/npm/\n`);
    const site = new Site({ env: { NPM_CONFIG_USERCONFIG: join(home, '.npmrc') } });
    site.remote.isPublic = isPublic;
    const workspace = await site.prepared();
    expect(await workspace.must('npm view left version')).toBe('1.2.3');
    expect(await workspace.must(`curl -s -X PUT ${mirror.url}/npm/left; env | grep -c password || true`)).toMatch(
      /reading only\.\n0$/,
    );
    expect(asked).toEqual([['GET', '/npm/left', undefined]]);
  },
);

test('git’s plumbing finds a new checkout clean, though the sandbox sees its files under another owner', async () => {
  const workspace = await new Site({ files: { 'a.md': 'A\n' } }).prepared();
  expect(await workspace.must('git diff-files --name-only; echo B > a.md; git diff-files --name-only')).toBe('a.md');
});
