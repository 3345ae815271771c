import { CancellationScope, condition, isCancellation, setHandler } from '@temporalio/workflow';
import type { TicketPost } from '../../activities/sources.js';
import type { TicketHeading } from '../../activities/tickets.js';
import type { Limits } from '../../domain/settings/limits.js';
import { threadLabel } from '../../domain/thread.js';
import { receive } from '../../domain/ticket/inbox.js';
import type { Input, Outcome, TicketState } from '../../domain/ticket/state.js';
import { ifPossible, run, store } from '../activities.js';
import { retrySignal, slotSignal, stateQuery, stopSignal, triggersSignal } from '../messages.js';
import { show } from './display.js';

/** Trigger ids to look up at once. */
const BATCH = 200;

/** One run of a Ticket's workflow: its state, and the mail that has yet to be applied to it. Handlers only enqueue. */
export class Life {
  /** The key of the slot request that was last granted. */
  granted: string | undefined;
  readonly #triggers: string[] = [];
  readonly #events: Input[] = [];
  #stopped = false;
  #work: CancellationScope | undefined;

  private constructor(
    readonly heading: TicketHeading,
    public state: TicketState,
    public limits: Limits & { paused: boolean },
  ) {
    setHandler(stateQuery, () => this.state);
    setHandler(slotSignal, (key) => void (this.granted = key));
    setHandler(retrySignal, () => this.enqueue({ id: 'retry', kind: 'retry' }));
    setHandler(
      triggersSignal,
      (ids) => void this.#triggers.push(...[ids].flat().filter((id) => typeof id === 'string')),
    );
    setHandler(stopSignal, () => {
      this.#stopped = true;
      this.#work?.cancel();
    });
  }

  static async open(id: number, carried: TicketState | undefined): Promise<Life> {
    const load = () => Promise.all([store.loadTicket(id), store.readLimits()]);
    const [{ heading, state }, limits] = await CancellationScope.nonCancellable(load);
    const life = new Life(heading, carried ?? state, limits);
    show(heading, life.state);
    return life;
  }

  /** Runs `work` until it ends, a stop arrives, or the workflow is cancelled. */
  async unlessStopped(work: () => Promise<Outcome>): Promise<Outcome> {
    if (this.#stopped || CancellationScope.current().consideredCancelled) return 'stopped';
    const scope = (this.#work = new CancellationScope());
    try {
      const outcome = await scope.run(work);
      return scope.consideredCancelled ? 'stopped' : outcome;
    } catch (error) {
      if (isCancellation(error)) return 'stopped';
      throw error;
    } finally {
      scope.cancel();
    }
  }

  get isStopped(): boolean {
    return this.#stopped;
  }

  enqueue(input: Input): void {
    this.#events.push(input);
  }

  hasMail(): boolean {
    return this.#stopped || this.#triggers.length + this.#events.length > 0;
  }

  /** Waits for mail, for `also` to hold, or until a time. Settings may have changed by then. */
  async waitForMail(summary: string, until: number, also = (): boolean => false): Promise<void> {
    await condition(() => this.hasMail() || also(), Math.max(1, until - Date.now()), { summary });
    await this.readLimits();
  }

  async readLimits(): Promise<void> {
    this.limits = await store.readLimits();
  }

  async hear(): Promise<void> {
    const ids = this.#triggers.splice(0, BATCH);
    const inputs = [...(ids.length ? await store.readInputs(this.state.id, ids) : []), ...this.#events.splice(0)];
    if (inputs.length) await this.save({ ...inputs.reduce(receive, this.state), activeAt: Date.now() });
  }

  /** Activities and the API read the saved state. */
  async save(state: TicketState = this.state): Promise<void> {
    const before = this.state;
    this.state = state;
    await store.saveTicket(state);
    if (state.stage !== before.stage) show(this.heading, state);
  }

  async post(post: Omit<TicketPost, 'ticket' | 'number'>): Promise<void> {
    await this.save({ ...this.state, posts: this.state.posts + 1 });
    const { id: ticket, posts: number, replyTo } = this.state;
    const place = post.onPull ? `#${post.onPull}` : threadLabel(replyTo?.thread ?? this.heading.thread);
    await ifPossible(run(`Post on ${place}`).post({ ...post, ticket, number }));
  }
}
