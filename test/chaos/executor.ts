// A scripted Executor that keeps a ledger of its commands, and copes with a lost job as a careful model would.
import { setTimeout as sleep } from 'node:timers/promises';
import { bash, report } from '../support/model.js';
import { ANSWER_MS } from './repeats.js';

export const LEDGER = 'chaos-ledger';
export const LONGEST_SCRIPT = 100_000;

/** A command that must run once, or any other answer. */
export type Move = { run: string } | { answer: unknown };

export class Executor {
  /** The id of each command that it asked for. Its first act is to write that id into the ledger. */
  readonly asked: string[] = [];
  readonly lost: string[] = [];
  /** The moves that it has begun. */
  made = 0;
  readonly #answers: unknown[] = [];
  #waitingFor?: { id: string; run: string };

  constructor(
    readonly name: string,
    private readonly moveAt: (index: number) => Move | undefined,
  ) {}

  /** For `model.script`. A step that is asked for again gets the same answer. */
  get script() {
    const answer = (request: any) => sleep(ANSWER_MS, (this.#answers[request.step] ??= this.#next(request)));
    return Array(LONGEST_SCRIPT).fill(answer);
  }

  #next({ body }: any): unknown {
    const messages: any[] = body.messages;
    const news = JSON.stringify(messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1));
    const job = this.#waitingFor;
    if (job && !news.includes(`done:${job.id};`)) {
      if (!news.includes('outcome is unknown')) return report('waiting');
      this.lost.push(job.id);
      return this.#command(job.run);
    }
    this.#waitingFor = undefined;
    const move = this.moveAt(this.made++) ?? { answer: report('failed', 'I was woken once too often.') };
    return 'run' in move ? this.#command(move.run) : move.answer;
  }

  #command(run: string) {
    const id = `${this.name}.${this.asked.length}`;
    this.asked.push(id);
    this.#waitingFor = { id, run };
    return bash(`echo ${id} >> .git/${LEDGER}; ${run}; printf 'done:%s;' ${id}`);
  }
}
