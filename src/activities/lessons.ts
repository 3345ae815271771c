import { distilLessons } from '../agent/lessons/distil.js';
import { OverBudget } from '../agent/model/errors.js';
import { RetryableError } from '../domain/errors.js';
import { DAY_MS } from '../domain/time.js';
import type { Dependencies } from './dependencies.js';

export interface LessonActivities {
  /** Starts a Ticket's `lessons` workflow, if people have written to it since the last time. */
  learnFrom(ticket: number): Promise<void>;
  distil(ticket: number): Promise<{ more: boolean }>;
}

export function lessonActivities({ services, control, longWork }: Dependencies): LessonActivities {
  const { store } = services;
  return {
    async learnFrom(ticket) {
      if ((await store.lessons.undistilled(ticket)).length) await control.distil(ticket);
    },

    async distil(ticket) {
      try {
        return await longWork.run(`distil:${ticket}`, (signal) => distilLessons(services, ticket, signal));
      } catch (error) {
        if (!(error instanceof OverBudget)) throw error;
        throw new RetryableError(error.message, { retryAfterMs: DAY_MS - (Date.now() % DAY_MS) });
      }
    },
  };
}
