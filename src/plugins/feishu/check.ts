import { RetryableError, PermanentError } from '../../domain/errors.js';
import type { SetupProblem } from '../../domain/operations/health.js';
import { SignInError } from '../../ports/sign-in.js';
import { appProblem, setupProblem } from './app.js';
import { openCursor } from './cursor.js';
import { readLatest } from './read.js';
import type { Services } from './services.js';

const CANNOT_SIGN_IN = 'The Feishu app cannot sign in as a bot.';

type CheckServices = Pick<Services, 'settings' | 'api' | 'people' | 'intake'>;

function toSetupProblem(error: unknown, code: string, lead: string, values = {}): SetupProblem {
  if (error instanceof SignInError) return setupProblem(error.code, `${CANNOT_SIGN_IN} ${error.message}`);
  if (error instanceof RetryableError) return setupProblem('unreachable', error.message);
  if (error instanceof PermanentError) return setupProblem(code, `${lead} ${error.message}`, values);
  throw error;
}

/** Signs in, marks the first start, and reads from each newly listed chat. */
export async function check(services: CheckServices): Promise<SetupProblem | null> {
  const { enabled, config } = await services.settings();
  if (!enabled) return null;
  const problem = appProblem(services.api.app);
  if (problem) return problem;
  try {
    await services.people.signIn();
  } catch (error) {
    return toSetupProblem(error, 'credentials', CANNOT_SIGN_IN);
  }
  await openCursor(services);
  for (const { chatId, name } of config.chats) {
    // A setup problem halts all work. Losing a chat that was once readable must not, and shows in the feed's health.
    const key = `feishu:checked:${chatId}`;
    if (await services.intake.cursor(key)) continue;
    try {
      await readLatest(services.api, 'chat', chatId, { since: 0, limit: 1 });
      await services.intake.saveCursor(key, true);
    } catch (error) {
      return toSetupProblem(error, 'chat', `The chat ${name || chatId} cannot be read.`, { chat: chatId });
    }
  }
  return null;
}
