import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { blockedCommandIn } from '../domain/blocked-commands.js';
import { Outage, Refusal } from '../domain/failure.js';
import { parseJson } from '../domain/json.js';
import { outputText } from '../domain/output.js';
import { cut, oneLine } from '../domain/text.js';
import type { Confinement } from './confinement.js';
import { readEnds } from './file-ends.js';
import type { Gateways } from './gateway.js';
import { Ending } from './protocol.js';
import type { Supervisor } from './supervisor.js';
import type { Job } from './workspace.js';

const JOB_ID = /^[a-z0-9][a-z0-9-]{0,99}$/;
const LONGEST_WAIT_MS = 2 ** 30;

/** A Ticket's commands. The supervisor runs them, and their files say what became of them. */
export class Jobs {
  constructor(
    private readonly confinement: Confinement,
    private readonly supervisor: Supervisor,
    private readonly gateways: Gateways,
  ) {}

  async start(id: string, command: string): Promise<void> {
    if (!JOB_ID.test(id)) throw new Refusal(`“${oneLine(id, 80)}” cannot be a job’s id.`);
    if (existsSync(this.#file(id, 'sh'))) return;
    const blocked = blockedCommandIn(command, this.confinement.folder.spec.settings.blockedCommands);
    if (blocked) throw new Refusal(`The operator has blocked \`${blocked}\`, so nothing was run. Go another way.`);
    await this.startUnchecked(id, command);
  }

  /** For the operator's own command. */
  async startUnchecked(id: string, command: string): Promise<void> {
    const { confinement } = this;
    const own = confinement.environment();
    const { variables, bridges } = await this.gateways.open(confinement);
    const env = { ...own, ...variables, SUPERAGENT_OWNER: confinement.folder.owner };
    const { error } = await this.supervisor.ask({ op: 'start', id, command, env, bridges });
    if (!error) return;
    const Failure = error.code === 'ENOSPC' ? Outage : Refusal;
    throw new Failure(`The command could not start: ${oneLine(error.message, 300)}`);
  }

  async await(id: string, waitMs: number, signal: AbortSignal): Promise<Job> {
    this.#assertStarted(id);
    let running = false;
    if (!this.#ending(id)) {
      // After a restart of the worker, this gives a running job its network back.
      await this.gateways.open(this.confinement);
      const ms = Math.ceil(Math.min(Math.max(waitMs, 0), LONGEST_WAIT_MS));
      running = (await this.supervisor.askIfLive({ op: 'wait', id, ms }, signal))?.value === true;
    }
    const ending = this.#ending(id) ?? { state: running ? 'running' : 'lost' };
    const { folder } = this.confinement;
    const ends = readEnds(this.#file(id, 'log')) ?? { start: new Uint8Array() };
    const output = outputText(ends, join(this.confinement.inside('jobs'), `${id}.log`));
    const notes = ending.state === 'running' ? '' : await this.#notes();
    return { ...ending, output: folder.host.secrets.mask(output + notes) };
  }

  async kill(id: string): Promise<void> {
    this.#assertStarted(id);
    await this.supervisor.askIfLive({ op: 'kill', id });
  }

  /** What the output cannot show: why a connection was refused and, once, what the checkout lacks. */
  async #notes(): Promise<string> {
    const { folder } = this.confinement;
    const record = folder.find();
    const once = record?.stage === 'ready' ? record.notes : [];
    if (record && once.length > 0) await folder.save({ ...record, notes: [] });
    return cut([...once, ...this.gateways.takeRefusals(folder.owner)].map((note) => `\n[${note}]`).join(''), 2500);
  }

  #assertStarted(id: string): void {
    if (JOB_ID.test(id) && existsSync(this.#file(id, 'sh'))) return;
    throw new Refusal(`There is no job “${oneLine(id, 80)}”. Use the id that the command’s result gave.`);
  }

  #ending(id: string): Ending | undefined {
    const ends = readEnds(this.#file(id, 'exit'));
    return ends && parseJson(Ending, Buffer.from(ends.start).toString());
  }

  #file(id: string, kind: string): string {
    return join(this.confinement.folder.path('jobs'), `${id}.${kind}`);
  }
}
