import type { Candidate } from './decision.js';

/** What can be asked of the workflows from outside them. Each call is durable once it returns. */
export interface Control {
  /** Makes sure that the router, the slots and a listener for each of these Sources are running. */
  start(sources: string[]): Promise<void>;
  /** There are new Triggers. */
  news(): Promise<void>;
  /** Settings, the pause switch or the setup have changed. */
  settingsChanged(): Promise<void>;
  evaluate(candidate: Candidate): Promise<void>;
  /** Tells a Ticket of Triggers, and starts its workflow if none is running. */
  deliver(ticket: { id: number; title: string }, triggers: string[]): Promise<void>;
  stop(ticket: number): Promise<void>;
  retry(ticket: number): Promise<void>;
  /** Has a Ticket's new feedback distilled into lessons. */
  distil(ticket: number): Promise<void>;
  /** A Ticket's work so far, read on the host that has its directory. */
  diff(ticket: number): Promise<string>;
}
