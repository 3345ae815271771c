import { z } from 'zod';
import type { Services } from './services.js';

export const CURSOR_KEY = 'feishu:cursor';

/** Times are Feishu's, in milliseconds. */
const Cursor = z.object({
  /** The first start. What was written before it is ignored. */
  start: z.number(),
  /** All that was written before this has been read, but for the chats that are `behind`. */
  readTo: z.number(),
  behind: z.record(z.string(), z.number()),
});
export type Cursor = z.infer<typeof Cursor>;

/** The stored cursor. On the first start it begins now, so Feishu must have answered once before this. */
export async function openCursor(services: Pick<Services, 'intake' | 'api'>): Promise<Cursor> {
  const stored = Cursor.safeParse(await services.intake.cursor(CURSOR_KEY)).data;
  if (stored) return stored;
  const start = services.api.clock();
  const cursor = { start, readTo: start, behind: {} };
  await services.intake.saveCursor(CURSOR_KEY, cursor);
  return cursor;
}
