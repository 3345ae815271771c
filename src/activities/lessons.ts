import { cancellationSignal } from '@temporalio/activity';
import { distil } from '../agent/lessons/distil.js';
import { Outage } from '../domain/failure.js';
import { overBudget } from '../domain/ticket/caps.js';
import { DAY_MS } from '../domain/time.js';
import type { Dependencies } from './dependencies.js';

const NOTHING = { inputTokens: 0, cachedTokens: 0, outputTokens: 0 };

export interface LessonActivities {
  /** Starts a Ticket's `lessons` workflow, if people have written to it since the last time. */
  learnFrom(ticket: number): Promise<void>;
  distil(ticket: number): Promise<{ more: boolean }>;
}

export function lessonActivities({ parts, control }: Dependencies): LessonActivities {
  const { store } = parts;
  return {
    async learnFrom(ticket) {
      if ((await store.lessons.undistilled(ticket)).length) await control.distil(ticket);
    },

    async distil(ticket) {
      const problem = overBudget(NOTHING, await store.usage.today(), await store.settings.get('executor'));
      if (problem) throw new Outage(problem, { retryAfterMs: DAY_MS - (Date.now() % DAY_MS) });
      return distil(parts, ticket, cancellationSignal());
    },
  };
}
