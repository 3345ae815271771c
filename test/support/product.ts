// The built product as a real process, driven from outside by its command and its API.
import assert from 'node:assert/strict';
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { stateFiles } from '../../src/process/state-dir.js';
import { findTemporal } from '../../src/workers/temporal/program.js';
import { freePorts, kill, processesWith, run } from './processes.js';
import { until } from './until.js';

/** A value of `undefined` unsets the variable. */
export type Variables = Record<string, string | number | undefined>;

const OWN_VARIABLES =
  /^(SUPERAGENT_|GITHUB_|GH_|OPENAI_|ANTHROPIC_|TEMPORAL_|FEISHU_|SLACK_|DATABASE_URL|NODE_OPTIONS)/;

export class Product {
  bin = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
  root!: string;
  stateDir!: string;
  ports!: Record<'api' | 'temporal' | 'ui' | 'webhook', number>;
  env!: Variables;
  /** Further arguments to `serve`. */
  args: string[] = [];
  child?: ChildProcess;
  exited?: Promise<unknown[]>;

  /** Gives it a folder and ports of its own. They win over `base`, and `env` wins over them. */
  async install(root: string, base: Variables, env: Variables = {}): Promise<this> {
    mkdirSync(root, { recursive: true });
    const [api, temporal, ui, webhook] = (await freePorts(4)) as [number, number, number, number];
    Object.assign(this, { root, stateDir: join(root, 'state'), ports: { api, temporal, ui, webhook } });
    const noProxy = ['127.0.0.1,localhost', process.env.no_proxy ?? process.env.NO_PROXY].filter(Boolean).join();
    this.env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !OWN_VARIABLES.test(name))),
      ...base,
      no_proxy: noProxy,
      NO_PROXY: noProxy,
      SUPERAGENT_TEMPORAL: await findTemporal(process.env),
      SUPERAGENT_STATE_DIR: this.stateDir,
      SUPERAGENT_PORT: api,
      SUPERAGENT_TEMPORAL_PORT: temporal,
      SUPERAGENT_TEMPORAL_UI_PORT: ui,
      SUPERAGENT_WEBHOOK_PORT: webhook,
      ...env,
    };
    return this;
  }

  get log(): string {
    return readFileSync(join(this.root, 'product.log'), { encoding: 'utf8', flag: 'a+' });
  }

  /** The embedded Temporal server. Between two servers its file is stale or empty, and 0 would mean our own group. */
  get temporalPid(): number {
    const { temporal, temporalPid } = stateFiles(String(this.env.SUPERAGENT_STATE_DIR));
    const pid = Number(readFileSync(temporalPid, 'utf8'));
    assert.ok(processesWith(temporal).includes(pid), 'the embedded Temporal server is not running');
    return pid;
  }

  get url(): string {
    return `http://127.0.0.1:${this.ports.api}`;
  }

  get apiUrl(): string {
    return `${this.url}/orchestrator/api`;
  }

  get #options() {
    return { cwd: this.root, env: this.env as NodeJS.ProcessEnv };
  }

  /** Starts `superagent serve`, and waits until its runtime is in `state` or one of a list. A host has only `ready`. */
  async start(state: string | string[] = 'running'): Promise<void> {
    const log = openSync(join(this.root, 'product.log'), 'a');
    const args = [this.bin, 'serve', ...this.args];
    const child = spawn(process.execPath, args, { ...this.#options, detached: true, stdio: ['ignore', log, log] });
    closeSync(log);
    Object.assign(this, { child, exited: once(child, 'exit') });
    const isThere = async () =>
      state === 'ready'
        ? (await fetch(`${this.url}/readyz`)).ok
        : [state].flat().includes((await this.get('state')).health.runtime.state);
    await until(`runtime is ${String(state)}`, async () => !this.isRunning || (await isThere()), 90);
    assert.ok(this.isRunning, `serve exited with ${child.exitCode}:\n${this.log.slice(-2500)}`);
  }

  get isRunning(): boolean {
    return this.child?.exitCode === null && this.child.signalCode === null;
  }

  async stop(): Promise<void> {
    this.child?.kill('SIGTERM');
    const ended = await Promise.race([this.exited ?? true, sleep(15_000, false, { ref: false })]);
    assert.ok(ended, 'serve did not stop within 15 s of SIGTERM');
  }

  /** SIGKILL, for the main process alone or for its whole process group. */
  async crash({ group = false } = {}): Promise<void> {
    if (this.isRunning) kill(group ? -this.child!.pid! : this.child!.pid!, 'SIGKILL');
    await this.exited;
  }

  /** Its processes, and those that it left behind, are known by its own folder. */
  processes(): number[] {
    return [...new Set([...processesWith(`${this.root}/`), ...processesWith(`${this.root}/`, 'environ')])];
  }

  async close(): Promise<void> {
    await this.stop().catch(() => this.crash({ group: true }));
    for (const pid of this.processes()) kill(pid, 'SIGKILL');
  }

  cli(...args: string[]) {
    return run(process.execPath, [this.bin, ...args], this.#options);
  }

  async temporal(...args: string[]): Promise<string> {
    const address = String(this.env.TEMPORAL_ADDRESS ?? `127.0.0.1:${this.ports.temporal}`);
    const program = await findTemporal(process.env);
    const { code, stdout, stderr } = await run(program, [...args, '--address', address], this.#options);
    assert.equal(code, 0, `temporal ${args.join(' ')}: ${stderr}`);
    return stdout;
  }

  /** The history of a Ticket's current run: its events, and all of its text with the payloads decoded. */
  async history(ticket: { id: number }): Promise<{ events: any[]; text: string }> {
    const json = await this.temporal('workflow', 'show', '-w', `worker-${ticket.id}`, '-o', 'json');
    const payloads = [...json.matchAll(/"data":\s*"([^"]+)"/g)].map(([, data]) => Buffer.from(data!, 'base64'));
    return { events: JSON.parse(json).events, text: json + payloads.join() };
  }

  async api(method: string, path: string, body?: unknown): Promise<{ status: number; json: any }> {
    const token = this.env.SUPERAGENT_API_TOKEN;
    const response = await fetch(`${this.apiUrl}/${path}`, {
      method,
      headers: {
        'x-orchestrator-request': '1',
        'content-type': 'application/json',
        ...(token && { authorization: `Bearer ${token}` }),
      },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(20_000),
    });
    const text = await response.text();
    return { status: response.status, json: text && JSON.parse(text) };
  }

  async ok(method: string, path: string, body?: unknown): Promise<any> {
    const { status, json } = await this.api(method, path, body);
    assert.ok(status < 300, `${method} ${path} answered ${status}: ${JSON.stringify(json)}`);
    return json;
  }

  get(path: string): Promise<any> {
    return this.ok('GET', path);
  }

  /** Saves a settings block with `change` applied: fields to set, or a function that edits the value. */
  async configure(block: string, change: object | ((value: any) => unknown)): Promise<void> {
    const { value, revision } = (await this.get('settings')).blocks[block];
    if (typeof change === 'function') change(value);
    else Object.assign(value, change);
    await this.ok('PUT', `settings/${block}`, { value, revision });
  }
}
