// What the core relies on in every Source.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, jest, test } from '@jest/globals';
import { PermanentError, RetryableError } from '../../src/domain/errors.js';
import { SetupProblem } from '../../src/domain/operations/health.js';
import { sourceName } from '../../src/domain/trigger/thread.js';
import { Trigger } from '../../src/domain/trigger/trigger.js';
import { SignInError } from '../../src/ports/sign-in.js';
import type { Post, Source } from '../../src/ports/source.js';
import { until } from '../support/until.js';
import { MemoryIntake, withDriver, type Driver, type StartDriver } from './driver.js';

export interface SourceDriver extends Driver {
  /** The Policy entry of the person who writes. */
  person: string;
  /** How a message names the agent. */
  mention: string;
  /** That person writes a message, whether or not the agent is listening. */
  write(text: string): unknown;
  /** The agent's messages, as the service holds them. */
  posts(): string[];
  /** A Thread with a well-formed name that the service does not have. */
  missingThread?: string;
  /** For a service that pushes its events: whether the agent's connection is open. */
  isConnected?(): boolean;
  /** The service stores the next post, and then answers with an error. */
  loseNextAnswer?(): unknown;
}

/** What a test needs that an implementation may not have: a service outside the process, or a network to it. */
type Need = 'service' | 'network';

/** The core's side: it listens, starts the Source again if that fails, as Temporal does, and can be restarted. */
class Agent {
  readonly intake = new MemoryIntake();
  source!: Source;
  #stopping = new AbortController();
  #listening?: Promise<void>;

  constructor(readonly driver: SourceDriver) {}

  async connect() {
    this.source = (await this.driver.connect(this.intake)).source!;
    expect(await this.source.check()).toBeNull();
  }

  async listen() {
    const { signal } = (this.#stopping = new AbortController());
    const run = () => this.source.listen(signal).catch(() => (signal.aborted ? undefined : sleep(20).then(run)));
    this.#listening = run();
    await until('the connection is open', () => this.driver.isConnected?.() ?? true);
  }

  async stop() {
    this.#stopping.abort();
    await this.#listening;
    await until('the connection is closed', () => !this.driver.isConnected?.());
  }

  waitFor(text: string) {
    return until(`"${text}" is a Trigger`, () => this.intake.saying(text)[0]);
  }

  /** The person mentions the agent. Gives the Trigger. */
  async ask(text = 'Please fix the heading') {
    await this.driver.write(`${this.driver.mention} ${text}`);
    return this.waitFor(text);
  }
}

const signal = () => AbortSignal.timeout(20_000);
const answerTo = (request: Trigger, text: string): Post => ({
  key: randomUUID().replaceAll('-', ''),
  thread: request.thread,
  answers: request,
  text,
});

export function describeSource(name: string, start: StartDriver<SourceDriver>, { lacks = [] as Need[] } = {}) {
  function holds(title: string, needs: Need[], body: (agent: Agent, driver: SourceDriver) => Promise<void>) {
    if (needs.some((need) => lacks.includes(need))) return;
    test(title, () =>
      withDriver(start, async (driver) => {
        const agent = new Agent(driver);
        await agent.connect();
        await body(agent, driver).finally(() => agent.stop());
      }),
    );
  }

  describe(`the Source ${name}`, () => {
    holds('makes a valid Trigger of a mention, on a Thread that has its name', [], async (agent, { plugin }) => {
      await agent.listen();
      const request = await agent.ask();
      expect(Trigger.parse(request)).toEqual(request);
      expect(request).toMatchObject({ addressee: 'agent', sender: { bot: false } });
      expect([agent.source.name, sourceName(request.thread)]).toEqual([name, name]);
      expect(Math.abs(Date.parse(request.at) - Date.now())).toBeLessThan(120_000);
      if (plugin) expect(plugin.source!.admission.parse({ [request.scope]: {} })).toHaveProperty([request.scope]);
    });

    holds('knows a Policy entry by the id that its Triggers have', [], async (agent, { person }) => {
      await agent.listen();
      const { sender } = await agent.ask();
      expect(await agent.source.members(person, (await agent.source.identify(person))!)).toEqual([sender.id]);
    });

    holds('acknowledges twice with no post, and names its variables as the core does', [], async (agent, driver) => {
      await agent.listen();
      const request = await agent.ask();
      await agent.source.acknowledge(request);
      await agent.source.acknowledge(request);
      expect(driver.posts()).toEqual([]);
      const names = Object.keys(await agent.source.variables(request));
      expect(names.filter((each) => !each.startsWith('DSH_SUPERAGENT_'))).toEqual([]);
    });

    holds('finds a post once it is sent, and no other', [], async (agent, driver) => {
      await agent.listen();
      const [request, since] = [await agent.ask(), new Date()];
      const post = answerTo(request, 'It is fixed.');
      expect(await agent.source.findSent(post, since)).toBeUndefined();
      const id = await agent.source.send(post, signal());
      expect(driver.posts()).toEqual([expect.stringContaining('It is fixed.')]);
      await agent.connect();
      expect(await agent.source.findSent(post, since)).toBe(id);
      // Once the core has recorded a post, the same words under another key are another post.
      agent.intake.ownPosts.add(id);
      expect(await agent.source.findSent(answerTo(request, 'It is fixed.'), since)).toBeUndefined();
    });

    holds('misses no message that follows a check with no problem', ['service'], async (agent, driver) => {
      await driver.write(`${driver.mention} Before it listens`);
      await agent.listen();
      expect(await agent.waitFor('Before it listens')).toMatchObject({ addressee: 'agent' });
    });

    holds('catches up after a restart, with one Trigger for each message', ['service'], async (agent, driver) => {
      await agent.listen();
      const cursors = structuredClone(agent.intake.cursors);
      await agent.ask('First');
      await agent.stop();
      // As if it had died between storing the Trigger and saving its cursor.
      agent.intake.cursors = cursors;
      await driver.write(`${driver.mention} Second`);
      await agent.connect();
      await agent.listen();
      await agent.waitFor('Second');
      await agent.ask('Third');
      expect(['First', 'Second', 'Third'].map((text) => agent.intake.saying(text).length)).toEqual([1, 1, 1]);
    });

    holds('keeps its cursor before a Trigger that could not be stored', ['service'], async (agent, driver) => {
      await agent.listen();
      await agent.ask('First');
      await agent.stop();
      await driver.write(`${driver.mention} Second`);
      let refusals = 0;
      const failing = jest.spyOn(agent.intake, 'add').mockImplementation(async (triggers) => {
        if (triggers.some(({ text }) => text.includes('Second')) && ++refusals) throw new RetryableError('Disk full.');
      });
      await agent.listen();
      await until('the Trigger is refused', () => refusals);
      await agent.stop();
      failing.mockRestore();
      await agent.connect();
      await agent.listen();
      expect(await agent.waitFor('Second')).toMatchObject({ addressee: 'agent' });
    });

    holds('makes no Trigger of its own post, which its history marks', ['service'], async (agent, driver) => {
      await agent.listen();
      const request = await agent.ask();
      await agent.source.send(answerTo(request, `Write ${driver.mention} for more.`), signal());
      await agent.stop();
      await agent.listen();
      await agent.ask('Later');
      expect(agent.intake.saying('for more')).toEqual([]);
      const { messages } = await agent.source.history(request.thread);
      const pair = messages.filter(({ id, text }) => id === request.id || text.includes('for more'));
      expect(pair).toMatchObject([{ id: request.id, sender: { id: request.sender.id }, own: false }, { own: true }]);
    });

    holds('throws a PermanentError for a Thread that does not exist', ['service'], async ({ source }, driver) => {
      const post = { key: 'key', thread: driver.missingThread!, text: 'Hello.' };
      await expect(source.send(post, signal())).rejects.toBeInstanceOf(PermanentError);
    });

    holds('throws a RetryableError in an outage, also when it looks for a post', ['service'], async (agent, driver) => {
      await agent.listen();
      const post = answerTo(await agent.ask(), 'It is fixed.');
      await agent.stop();
      await driver.goDown!();
      await expect(agent.source.send(post, signal())).rejects.toBeInstanceOf(RetryableError);
      // "Not found" would have the core post again.
      await expect(agent.source.findSent(post, new Date())).rejects.toBeInstanceOf(RetryableError);
    });

    holds('reports refused credentials as a SignInError and a setup problem', ['service'], async (agent, driver) => {
      await agent.listen();
      const post = answerTo(await agent.ask(), 'It is fixed.');
      await agent.stop();
      await driver.revokeCredentials!();
      await expect(agent.source.send(post, signal())).rejects.toBeInstanceOf(SignInError);
      const { source } = await driver.connect(agent.intake);
      const problem = SetupProblem.parse(await source!.check());
      expect(problem.place).toBe(name);
      expect(problem.code).not.toBe('unreachable');
    });

    holds('sends nothing once its signal has aborted', ['service'], async (agent, driver) => {
      await agent.listen();
      const post = answerTo(await agent.ask(), 'Too late.');
      await expect(agent.source.send(post, AbortSignal.abort())).rejects.toBeDefined();
      expect(driver.posts()).toEqual([]);
    });

    holds('repeats no post whose answer was lost, and finds it', ['service', 'network'], async (agent, driver) => {
      await agent.listen();
      const [post, since] = [answerTo(await agent.ask(), 'It is fixed.'), new Date()];
      await driver.loseNextAnswer!();
      await expect(agent.source.send(post, signal())).rejects.toBeInstanceOf(RetryableError);
      expect(driver.posts()).toHaveLength(1);
      expect(await agent.source.findSent(post, since)).toEqual(expect.any(String));
    });
  });
}
