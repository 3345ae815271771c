import type { Turn } from './state.js';

/** Identifies a save by its run and that run's history length. One that is older than the stored one is refused. */
export interface Writer {
  generation: number;
  event: number;
}

/** A step that has begun, of a Ticket whose other state is saved. */
export interface UnsavedStep {
  turn: Turn;
  writer: Writer;
}
