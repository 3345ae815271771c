import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { closeSync, existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { flushFolder } from './flush.mjs';
import { JobLog } from './job-log.mjs';
import { killMarked, markedProcesses } from './processes.mjs';

/** @import { JobExit, Start } from '../protocol.js' */

/** A sandbox's jobs. Each has three files: `<id>.sh` claims it, `<id>.log` is its output, `<id>.exit` its end. */
export class Jobs {
  #start;
  /** @type {Map<string, { pid: number | undefined, log: JobLog, killed: boolean }>} */
  #running = new Map();
  #exits = new EventEmitter().setMaxListeners(0);

  /** @param {Start} start */
  constructor(start) {
    this.#start = start;
  }

  /** @returns {boolean} */
  get busy() {
    return this.#running.size > 0;
  }

  /** @param {{ id: string, command: string, env: Record<string, string> }} job @returns {void} */
  start({ id, command, env }) {
    const script = this.#file(id, 'sh');
    if (existsSync(script)) return;
    const log = new JobLog(this.#file(id, 'log'));
    try {
      this.#claim(script, command);
      const child = spawn(this.#start.shell, [script], {
        cwd: this.#start.directory,
        env: { ...env, SUPERAGENT_JOB: this.#mark(id) },
        stdio: ['ignore', log.input, log.input],
        detached: true,
      });
      this.#running.set(id, { pid: child.pid, log, killed: false });
      child.on('exit', (code, signal) => this.#end(id, code ?? 128 + (signal ? constants.signals[signal] : 0)));
      child.on('error', (error) => {
        log.append(Buffer.from(`The command could not start: ${error.message}\n`));
        this.#end(id, 126);
      });
    } finally {
      closeSync(log.input);
    }
  }

  /** Whether the job still runs after at most `ms`. @param {string} id @param {number} ms @returns {Promise<boolean>} */
  async wait(id, ms) {
    if (!this.#running.has(id)) return false;
    await once(this.#exits, `end ${id}`, { signal: AbortSignal.timeout(ms) }).catch(() => undefined);
    return this.#running.has(id);
  }

  /** Ends the job and what it left behind. @param {string} id @param {string} [reason] @returns {Promise<void>} */
  async kill(id, reason) {
    const job = this.#running.get(id);
    if (job) job.killed = true;
    if (reason) {
      const note = `\n[${reason}]\n`;
      if (job) job.log.append(Buffer.from(note));
      else writeFileSync(this.#file(id, 'log'), note, { flag: 'a' });
    }
    await killMarked(`SUPERAGENT_JOB=${this.#mark(id)}`, job?.pid);
    this.#end(id, 137);
  }

  /** The host is about to end the sandbox, so its jobs count as killed and not as lost. @returns {void} */
  abandon() {
    for (const [id, job] of this.#running) {
      job.killed = true;
      this.#end(id, 137);
    }
  }

  /**
   * The claim is on disk before the command can do anything, so that not even a power cut lets it run twice.
   * @param {string} script @param {string} command
   */
  #claim(script, command) {
    try {
      writeFileSync(script, command, { flag: 'wx', flush: true });
      flushFolder(this.#start.jobs);
    } catch (error) {
      // Nothing has run, so a later attempt may.
      rmSync(script, { force: true });
      throw error;
    }
  }

  /** @param {string} id @param {number} exitCode */
  #end(id, exitCode) {
    const job = this.#running.get(id);
    if (!job) return;
    this.#running.delete(id);
    job.log.drain();
    const hasLeftovers = !job.killed && markedProcesses(`SUPERAGENT_JOB=${this.#mark(id)}`, job.pid).length > 0;
    /** @type {JobExit} */
    const exit = job.killed
      ? { state: 'killed' }
      : { state: 'exited', exitCode, ...(hasLeftovers && { leftovers: true }) };
    try {
      writeFileSync(this.#file(id, 'new'), JSON.stringify(exit));
      renameSync(this.#file(id, 'new'), this.#file(id, 'exit'));
    } catch {
      // The disk is full. With no exit file the job counts as lost, which is the truth.
    }
    this.#exits.emit(`end ${id}`);
  }

  /** @param {string} id */
  #mark(id) {
    return `${this.#start.owner}/${id}/`;
  }

  /** @param {string} id @param {string} kind */
  #file(id, kind) {
    return join(this.#start.jobs, `${id}.${kind}`);
  }
}
