import type { EvalServices } from '../agent/eval/evaluate.js';
import { distilLessons } from '../agent/lessons/distil.js';
import { OverBudget } from '../agent/model/errors.js';
import { RetryableError } from '../domain/errors.js';
import { DAY_MS } from '../domain/time.js';
import type { Control } from '../ports/control.js';
import type { LongWork } from './long-work.js';

export function createLessonActivities(services: EvalServices, control: Pick<Control, 'distil'>, longWork: LongWork) {
  return {
    /** Starts a Ticket's `lessons` workflow, if people have written to the Ticket since that last ran. */
    async startLessons(ticket: number): Promise<void> {
      if ((await services.store.lessons.undistilled(ticket)).length) await control.distil(ticket);
    },

    async distil(ticket: number): Promise<{ more: boolean }> {
      try {
        return await longWork.run(`distil:${ticket}`, (signal) => distilLessons(services, ticket, signal));
      } catch (error) {
        if (!(error instanceof OverBudget)) throw error;
        throw new RetryableError(error.message, { retryAfterMs: DAY_MS - (Date.now() % DAY_MS) });
      }
    },
  };
}
