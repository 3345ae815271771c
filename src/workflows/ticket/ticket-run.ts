import {
  CancellationScope,
  condition,
  continueAsNew,
  isCancellation,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { OpenedTicket, TicketInfo } from '../../activities/tickets.js';
import type { Limits } from '../../domain/settings/limits.js';
import { addInput } from '../../domain/ticket/inbox.js';
import { slotClaim } from '../../domain/ticket/slots.js';
import { afterPost } from '../../domain/ticket/stage.js';
import type { Input, Outcome, TicketState } from '../../domain/ticket/state.js';
import type { UnsavedStep, Writer } from '../../domain/ticket/writer.js';
import { store } from '../activities.js';
import { isHistoryLong, STEPS_IN_A_RUN } from '../history.js';
import { retrySignal, slotSignal, stateQuery, stopSignal, triggersSignal } from '../messages.js';
import { BackgroundWork } from './background.js';
import { updateDetails, updateSearchAttributes } from './display.js';

/** Signals from Temporal's CLI or UI are not in the database, so continue-as-new must pass them on. */
export type CarriedSignal = 'stop' | 'retry';

const RUNS_LINKED = 20;

/** One run of a Ticket's workflow: its state, and the events that have yet to be applied. Handlers only enqueue. */
export class TicketRun {
  readonly info: TicketInfo;
  state: TicketState;
  limits: Limits & { paused: boolean };
  /** A Thread may have changed since the receipts were last looked at. A new run cannot know, and looks. */
  receiptsDue = true;
  /** The value of `state.queuings` for which the Ticket was last granted a slot. */
  #grantedQueuing: number | null = null;
  readonly #generation: number;
  readonly #firstStep: number;
  readonly #background: BackgroundWork;
  #saved: TicketState;
  /** The database may have new inputs for the Ticket, or a granted slot. */
  #hasStoredNews = true;
  #retryRequested: boolean;
  #stopped: boolean;
  #workScope: CancellationScope | undefined;

  private constructor({ info, state, limits, generation, stop }: OpenedTicket, carried: CarriedSignal[]) {
    const runs = [...state.runs, { id: workflowInfo().runId, steps: state.steps }].slice(-RUNS_LINKED);
    this.info = info;
    this.#saved = state;
    this.state = { ...state, runs };
    this.limits = limits;
    this.#generation = generation;
    this.#firstStep = state.steps;
    this.#background = new BackgroundWork(info);
    this.#retryRequested = carried.includes('retry');
    this.#stopped = stop || state.outcome === 'stopped' || carried.includes('stop');

    setHandler(stateQuery, () => this.state);
    setHandler(triggersSignal, () => void (this.#hasStoredNews = true));
    setHandler(slotSignal, () => void (this.#hasStoredNews = true));
    setHandler(retrySignal, () => void (this.#retryRequested = true));
    setHandler(stopSignal, () => {
      this.#stopped = true;
      this.#workScope?.cancel();
    });
    updateSearchAttributes(info, this.state);
    updateDetails(info, this.state);
  }

  static async open(id: number, carried: CarriedSignal[]): Promise<TicketRun> {
    return new TicketRun(await CancellationScope.nonCancellable(() => store.openTicket(id)), carried);
  }

  /** Runs `work` until it ends, a stop arrives, or the workflow is cancelled. */
  async runUnlessStopped(work: () => Promise<Outcome>): Promise<Outcome> {
    this.#stopped ||= CancellationScope.current().consideredCancelled;
    if (this.#stopped) return 'stopped';
    const scope = (this.#workScope = new CancellationScope());
    try {
      const outcome = await scope.run(work);
      return scope.consideredCancelled ? 'stopped' : outcome;
    } catch (error) {
      if (isCancellation(error)) return 'stopped';
      throw error;
    } finally {
      this.#stopped ||= scope.consideredCancelled;
      scope.cancel();
    }
  }

  /** Starts to watch the state's new jobs, and to send its new posts. */
  startBackgroundWork(): void {
    this.#background.start(this.state);
  }

  hasSlot(): boolean {
    const { stage, queuings } = this.state;
    // A Ticket that is `working` between turns has kept its slot while it waited for its jobs.
    return stage === 'queued' ? this.#grantedQueuing === queuings : stage === 'working' && !this.limits.paused;
  }

  hasEvents(): boolean {
    return this.#hasStoredNews || this.#retryRequested || this.#background.hasResults();
  }

  /** Waits for an event, or until a time. Then reads the limits again, since settings may have changed. */
  async waitForEvents(summary: string, until?: number): Promise<void> {
    if (until === undefined) await condition(() => this.hasEvents());
    else await condition(() => this.hasEvents(), Math.max(1, until - Date.now()), { summary });
    await this.readLimits();
  }

  /** Waits until a post has left the outbox, or for `ms`. */
  async waitForPost(key: string, ms: number): Promise<void> {
    this.startBackgroundWork();
    await condition(() => this.#background.posted.some((post) => post.key === key), ms, {
      summary: 'Wait for the post',
    });
    this.#applyPostResults();
  }

  async readLimits(): Promise<void> {
    this.limits = await store.readLimits();
  }

  /** Applies the results of posts and, unless a step is open or the turn is ending, new inputs. Saves any change. */
  async applyPendingEvents(): Promise<void> {
    const before = this.state;
    this.#applyPostResults();
    if (!this.state.turn?.step && !this.state.turn?.ending) await this.readInputs();
    if (this.state !== before) await this.save();
  }

  #applyPostResults(): void {
    for (const { key, refusal } of this.#background.posted.splice(0)) this.state = afterPost(this.state, key, refusal);
  }

  /** Adds new inputs to the state's inbox. The caller saves. */
  async readInputs(): Promise<void> {
    const inputs: Input[] = [];
    let { applied } = this.state;
    if (this.#hasStoredNews) {
      this.#hasStoredNews = false;
      const news = await store.readInputs(this.state.id, applied);
      inputs.push(...news.inputs);
      [applied, this.#grantedQueuing] = [news.last, news.granted];
      this.#hasStoredNews ||= news.more;
      this.receiptsDue ||= news.inputs.some(({ kind }) => kind === 'change');
    }
    if (this.#retryRequested) inputs.push({ id: 'retry', kind: 'retry' });
    this.#retryRequested = false;
    inputs.push(...this.#background.endedJobs.splice(0).map((id): Input => ({ id, kind: 'job' })));
    if (inputs.length) this.state = { ...inputs.reduce(addInput, this.state), applied, activeAt: Date.now() };
  }

  /** Writes the checkpoint, which activities and the API read too. If that is refused, it continues as new and never returns. */
  async save(state: TicketState = this.state, saver = store): Promise<void> {
    const before = this.#saved;
    this.state = state;
    // A save is refused if a newer run has been opened, or Temporal's `reset` has rewound this one.
    if (!(await saver.saveTicket(state, this.#writer()))) await this.restart();
    this.#saved = state;
    if (state.stage !== before.stage) updateSearchAttributes(this.info, state);
    updateDetails(this.info, state);
    if (slotClaim(before) && !slotClaim(state)) await store.notifySlots();
  }

  /**
   * Takes a state in which a step has begun. If only the step is new, as it mostly is, the model's activity saves that
   * before it asks, which spares each step a local activity.
   */
  async saveNewStep(state: TicketState): Promise<void> {
    const apartFromStep = (one: TicketState) => JSON.stringify({ ...one, steps: 0, turn: one.turn && true });
    if (apartFromStep(state) === apartFromStep(this.#saved)) this.state = state;
    else await this.save(state);
  }

  /** What `saveNewStep` has left for the model's activity to save. */
  findUnsavedStep(): UnsavedStep | undefined {
    const { steps, turn } = this.state;
    return turn && steps !== this.#saved.steps ? { turn, writer: this.#writer() } : undefined;
  }

  #writer(): Writer {
    return { generation: this.#generation, event: workflowInfo().historyLength };
  }

  /** Whether this run's history has its share of steps or events, so that the Ticket should continue as new. */
  isHistoryFull(): boolean {
    const { turn, steps } = this.state;
    const isBeforeStep = turn && !turn.step && !turn.ending;
    return isHistoryLong('ticket') || (!!isBeforeStep && steps - this.#firstStep >= STEPS_IN_A_RUN);
  }

  async continueAsNew(): Promise<never> {
    await this.save();
    return this.restart();
  }

  /** Continues as new from the checkpoint, and drops what is not saved. */
  restart(): Promise<never> {
    const stopped = this.#stopped || CancellationScope.current().consideredCancelled;
    return continueAsNew(this.state.id, [stopped && 'stop', this.#retryRequested && 'retry'].filter(Boolean));
  }
}
