import { Outage, Refusal } from '../../domain/failure.js';
import type { SetupProblem } from '../../domain/health.js';
import { SignInOutage } from '../sign-in.js';
import { appProblem, setupProblem } from './app.js';
import { openCursor } from './cursor.js';
import type { Parts } from './parts.js';
import { readLatest } from './read.js';

const CANNOT_SIGN_IN = 'The Feishu app cannot sign in as a bot.';

function problemOf(error: unknown, code: string, lead: string, values = {}): SetupProblem {
  if (error instanceof SignInOutage) return setupProblem(error.code, `${CANNOT_SIGN_IN} ${error.message}`);
  if (error instanceof Outage) return setupProblem('unreachable', error.message);
  if (error instanceof Refusal) return setupProblem(code, `${lead} ${error.message}`, values);
  throw error;
}

/** Signs in, marks the first start, and reads from each newly listed chat. */
export async function check(parts: Parts): Promise<SetupProblem | null> {
  const { enabled, config } = await parts.settings();
  if (!enabled) return null;
  const problem = appProblem(parts.api.app);
  if (problem) return problem;
  try {
    await parts.people.signIn();
  } catch (error) {
    return problemOf(error, 'credentials', CANNOT_SIGN_IN);
  }
  await openCursor(parts);
  for (const { chatId, name } of config.chats) {
    // A setup problem halts all work. Losing a chat that was once readable must not, and shows in the feed's health.
    const key = `feishu:checked:${chatId}`;
    if (await parts.intake.cursor(key)) continue;
    try {
      await readLatest(parts.api, 'chat', chatId, { since: 0, limit: 1 });
      await parts.intake.saveCursor(key, true);
    } catch (error) {
      return problemOf(error, 'chat', `The chat ${name || chatId} cannot be read.`, { chat: chatId });
    }
  }
  return null;
}
