import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { appendFile, mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pTimeout from 'p-timeout';
import { PermanentError } from '../../domain/errors.js';
import { serially } from '../../domain/serial.js';
import type { Remote } from '../../ports/remote.js';
import type { Host } from '../host.js';
import { CachingGit } from './caching-git.js';
import type { Git } from './git.js';

/** Checkouts borrow the mirror's objects, so none is ever pruned. The reflog tells where a branch has been. */
const CONFIG = `[core]
logAllRefUpdates = true
[gc]
pruneExpire = never
reflogExpire = never
reflogExpireUnreachable = never
autoDetach = false
`;
const PUBLIC_MARK = 'public';
const FOLLOWED_PULLS = 200;
/** A fetch writes a file for each ref that it changes, and every later one reads them all unless they are packed. */
const MANY_REFS = 100;

export function pullRef({ repository, pullRefs }: Remote, pull: number): string {
  if (!pullRefs) throw new PermanentError(`${repository} does not offer the heads of pull requests.`);
  return pullRefs.replace('*', String(pull));
}

/** The host's bare copy of a repository, which every sandbox reads. Only the remote's own commits enter it. */
export class Mirror {
  readonly name: string;
  readonly path: string;
  /** Holds LFS files, each under its hash. */
  readonly lfsObjects: string;
  readonly git: CachingGit;
  /** What has been asked for since the last fetch began. */
  readonly #wanted: { remote: Remote; pull: number | undefined }[] = [];
  readonly #fetchWanted = serially(async () => {
    const wanted = this.#wanted.splice(0);
    const latest = wanted.at(-1);
    const pulls = wanted.flatMap(({ pull }) => pull ?? []);
    if (latest) await this.#fetch(latest.remote, pulls);
  });
  #head: string | undefined;

  constructor(
    host: Host,
    repository: string,
    private readonly closing: AbortSignal,
  ) {
    const name = `${repository.replace(/\W+/g, '-').slice(-80)}-${createHash('sha256').update(repository).digest('hex').slice(0, 8)}`;
    this.name = `${name}.git`;
    this.path = join(host.stateDir, 'mirrors', this.name);
    this.lfsObjects = join(this.path, 'lfs');
    this.git = new CachingGit(host, this.path);
  }

  /** Fetches from the remote. A running fetch may have missed a change, so callers meanwhile share the next one. */
  async refresh(remote: Remote, signal: AbortSignal, pull?: number): Promise<void> {
    signal.throwIfAborted();
    this.#wanted.push({ remote, pull });
    await pTimeout(this.#fetchWanted(), { milliseconds: Infinity, signal });
  }

  /** Whether the repository was public at the last fetch, which makes the mirror's content public too. */
  get isPublic(): boolean {
    return existsSync(join(this.path, PUBLIC_MARK));
  }

  /** The mirror's repository, fetched first if this host has never had it. */
  async ensure(remote: Remote): Promise<Git> {
    if (!existsSync(this.path)) await this.refresh(remote, this.closing);
    return this.git;
  }

  async #fetch(remote: Remote, pulls: number[]): Promise<void> {
    const isNew = !existsSync(this.path);
    // A new mirror appears only once it is whole.
    const git = isNew ? await this.#createDraft() : this.git;
    if (!isNew && this.#head === undefined) await this.#clearLocks();
    if (remote.isPublic) await writeFile(join(git.folder, PUBLIC_MARK), '');
    else await rm(join(git.folder, PUBLIC_MARK), { force: true });
    const newest = ['--sort=-committerdate', `--count=${FOLLOWED_PULLS}`, '--format=%(refname)'];
    const [pullFolder] = remote.pullRefs?.split('*') ?? [];
    const hasPulls = pullFolder && existsSync(join(git.folder, pullFolder));
    const followed = hasPulls ? await git.lines(['for-each-ref', ...newest, pullFolder]) : [];
    // As patterns, so that a ref which the remote lacks is no error.
    const refs = new Set(['refs/heads/', 'refs/tags/', ...followed, ...pulls.map((pull) => pullRef(remote, pull))]);
    const refspecs = [...refs].map((ref) => `+${ref}*:${ref}*`);
    const options = ['--prune', '--no-tags', '--update-shallow', '--no-write-fetch-head'];
    const fetch = await git.fetch([...options, '--', remote.url, ...refspecs], { remote, signal: this.closing });
    if (!fetch.ok) {
      this.#head = undefined;
      // Without the refs that it did update, whose names may look like errors.
      throw git.remoteFailure(remote, fetch.stderr.replace(/^(From | [^!]).*\n/gm, ''));
    }
    if (fetch.stderr.split('\n').length > MANY_REFS) await git.run(['pack-refs', '--all']);
    if (isNew || this.#head !== remote.defaultBranch) {
      await git.run(['symbolic-ref', 'HEAD', `refs/heads/${remote.defaultBranch}`]);
    }
    if (isNew) await rename(git.folder, this.path).finally(() => this.git.forget());
    this.#head = remote.defaultBranch;
  }

  async #createDraft(): Promise<CachingGit> {
    const git = new CachingGit(this.git.host, `${this.path}.new`);
    await rm(git.folder, { recursive: true, force: true, maxRetries: 3 });
    await mkdir(dirname(git.folder), { recursive: true, mode: 0o700 });
    await mkdir(git.folder);
    await git.run(['init', '--quiet', '--bare', '--template=']);
    await appendFile(join(git.folder, 'config'), CONFIG);
    return git;
  }

  /** Only this process writes the mirror, so a lock that is there between its fetches was left by a killed git. */
  async #clearLocks(): Promise<void> {
    const refs = await readdir(join(this.path, 'refs'), { recursive: true });
    const files = [...(await readdir(this.path)), ...refs.map((ref) => join('refs', ref))];
    const locks = files.filter((file) => file.endsWith('.lock') || file === 'packed-refs.new');
    await Promise.all(locks.map((lock) => rm(join(this.path, lock), { force: true })));
  }
}
