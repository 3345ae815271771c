// What the core relies on in every Forge.
import { describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { PermanentError, RetryableError } from '../../src/domain/errors.js';
import { issueNumber, sourceName } from '../../src/domain/trigger/thread.js';
import type { Forge } from '../../src/ports/forge.js';
import type { Remote } from '../../src/ports/remote.js';
import { SignInError } from '../../src/ports/sign-in.js';
import { MemoryIntake, withDriver, type Driver, type StartDriver } from './driver.js';

export interface ForgeDriver extends Driver {
  /** The one repository in its settings. */
  repository: string;
  /** Adds a commit to a branch, which is made from the default branch if it is new. Gives the commit's id. */
  commit(branch: string): string;
  /** A pull request's words, as the service holds them. */
  pullText?(number: number): { title: string; body: string };
}

/** What a test needs that an implementation may not have: a service outside the process. */
type Need = 'service';

/** The commit that a ref names, as git finds it with nothing but what the Forge has said. */
async function readRef({ url, token }: Remote, ref: string): Promise<string | undefined> {
  const header = token ? ['-c', `http.extraHeader=Authorization: Basic ${btoa(`agent:${token}`)}`] : [];
  const { stdout } = await execa('git', [...header, 'ls-remote', url, ref], {
    extendEnv: false,
    env: { PATH: process.env.PATH },
  });
  return stdout.split('\t')[0] || undefined;
}

async function openPull(forge: Forge, driver: ForgeDriver, branch: string) {
  const head = driver.commit(branch);
  const base = (await forge.remote(driver.repository)).defaultBranch;
  const text = { key: `key-of-${branch}`, title: 'Fix the heading', body: 'It was misspelt.' };
  return {
    head,
    base,
    pull: await forge.openPull(driver.repository, { ...text, branch, base }, AbortSignal.timeout(20_000)),
  };
}

export function describeForge(name: string, start: StartDriver<ForgeDriver>, { lacks = [] as Need[] } = {}) {
  function holds(title: string, needs: Need[], body: (forge: Forge, driver: ForgeDriver) => Promise<void>) {
    if (needs.some((need) => lacks.includes(need))) return;
    test(title, () =>
      withDriver(start, async (driver) => body((await driver.connect(new MemoryIntake())).forge!, driver)),
    );
  }

  describe(`the Forge ${name}`, () => {
    holds('lists and owns its repository', [], async (forge, { repository }) => {
      expect(await forge.repositories()).toEqual([repository]);
      expect([forge.name, forge.owns(repository)]).toEqual([name, true]);
    });

    holds('leaves another Forge’s repositories alone', ['service'], async (forge) => {
      expect(forge.owns('another:acme/widgets')).toBe(false);
    });

    holds('names a Thread so that the core finds its Source and its number', [], async (forge, { repository }) => {
      const thread = forge.threadName(repository, 12);
      expect([sourceName(thread), issueNumber(thread)]).toEqual([name, 12]);
    });

    holds('gives a remote that git can read, and an author for commits', [], async (forge, driver) => {
      const head = driver.commit('topic');
      const remote = await forge.remote(driver.repository);
      expect(remote.repository).toBe(driver.repository);
      expect(await readRef(remote, 'refs/heads/topic')).toBe(head);
      expect(await readRef(remote, `refs/heads/${remote.defaultBranch}`)).toMatch(/^[\da-f]{40}$/);
      expect(await forge.account()).toEqual({ login: expect.stringMatching(/./), email: expect.stringMatching(/.@./) });
    });

    holds('knows which branches exist', [], async (forge, driver) => {
      expect(await forge.hasBranch(driver.repository, 'agent/topic')).toBe(false);
      driver.commit('agent/topic');
      expect(await forge.hasBranch(driver.repository, 'agent/topic')).toBe(true);
      expect(await forge.isProtected(driver.repository, 'agent/topic')).toBe(false);
    });

    holds('opens a pull request, and finds it by its number and by its branch', [], async (forge, driver) => {
      const { repository } = driver;
      const { pull, head, base } = await openPull(forge, driver, 'agent/first');
      expect(pull).toMatchObject({ state: 'open', draft: false, fork: false, branch: 'agent/first', head, base });
      expect(await forge.findPull(repository, 'agent/second')).toBeUndefined();
      expect((await openPull(forge, driver, 'agent/second')).pull.number).not.toBe(pull.number);
      expect(await forge.pull(repository, pull.number)).toEqual(pull);
      expect(await forge.findPull(repository, 'agent/first')).toEqual(pull);
    });

    holds('updates a pull request, whose head follows its branch', [], async (forge, driver) => {
      const { number } = (await openPull(forge, driver, 'topic')).pull;
      const head = driver.commit('topic');
      const text = { key: 'key-of-topic', title: 'A new title', body: 'A new body.' };
      expect(await forge.updatePull(driver.repository, number, text)).toMatchObject({ number, head, state: 'open' });
      await forge.updatePull(driver.repository, number, { key: text.key, title: 'A newer title' });
      expect(await forge.pull(driver.repository, number)).toMatchObject({ title: 'A newer title', body: text.body });
      if (driver.pullText)
        expect(driver.pullText(number)).toMatchObject({
          title: 'A newer title',
          body: expect.stringContaining(text.body),
        });
    });

    holds('shows a pull request where it says: on its page and under its ref', ['service'], async (forge, driver) => {
      const { pull, head } = await openPull(forge, driver, 'topic');
      expect(forge.pullUrl(driver.repository, pull.number)).toBe(pull.url);
      await forge.requireIssue(driver.repository, pull.number);
      const remote = await forge.remote(driver.repository);
      if (remote.pullRefs) expect(await readRef(remote, remote.pullRefs.replace('*', `${pull.number}`))).toBe(head);
    });

    holds('allows no merge where nothing was checked or approved', [], async (forge, driver) => {
      const { pull, head } = await openPull(forge, driver, 'topic');
      expect(await forge.mergeStatus(driver.repository, pull.number, head)).toEqual({
        hasChecks: false,
        checksPassed: false,
        approvers: [],
      });
    });

    holds('refuses to merge a head that is no longer the head', [], async (forge, driver) => {
      const { pull, head, base } = await openPull(forge, driver, 'topic');
      const remote = await forge.remote(driver.repository);
      const before = await readRef(remote, `refs/heads/${base}`);
      driver.commit('topic');
      await expect(forge.merge(driver.repository, pull.number, head)).rejects.toBeInstanceOf(PermanentError);
      expect((await forge.pull(driver.repository, pull.number)).state).toBe('open');
      expect(await readRef(remote, `refs/heads/${base}`)).toBe(before);
    });

    holds('merges the named head, also when it is asked twice', ['service'], async (forge, driver) => {
      const { pull, head, base } = await openPull(forge, driver, 'topic');
      const remote = await forge.remote(driver.repository);
      const before = await readRef(remote, `refs/heads/${base}`);
      await forge.merge(driver.repository, pull.number, head);
      await forge.merge(driver.repository, pull.number, head);
      expect(await forge.findPull(driver.repository, 'topic')).toMatchObject({ state: 'merged', head });
      expect(await readRef(remote, `refs/heads/${base}`)).not.toBe(before);
    });

    holds('throws a PermanentError for a number that is not in use', [], async (forge, { repository }) => {
      await expect(forge.pull(repository, 999)).rejects.toBeInstanceOf(PermanentError);
      await expect(forge.requireIssue(repository, 999)).rejects.toBeInstanceOf(PermanentError);
    });

    holds('throws a RetryableError in an outage, and never says "not found"', ['service'], async (forge, driver) => {
      await openPull(forge, driver, 'topic');
      await driver.goDown!();
      await expect(forge.findPull(driver.repository, 'topic')).rejects.toBeInstanceOf(RetryableError);
      await expect(forge.hasBranch(driver.repository, 'topic')).rejects.toBeInstanceOf(RetryableError);
    });

    holds('gives git no credential that the service has stopped taking', ['service'], async (forge, driver) => {
      await forge.remote(driver.repository);
      await driver.revokeCredentials!();
      await expect(forge.remote(driver.repository)).rejects.toBeInstanceOf(SignInError);
    });
  });
}
