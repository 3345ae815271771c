import { RetryableError, PermanentError } from '../../domain/errors.js';
import { SignInError } from '../../ports/sign-in.js';

/** A `PermanentError` with Feishu's own code, for callers that have a fallback. */
export class FeishuError extends PermanentError {
  constructor(
    message: string,
    readonly code: number | undefined,
  ) {
    super(message);
  }
}

/** The tenant token has expired or was revoked. A new one mends it. */
export const STALE_TOKEN = [99991661, 99991663, 99991664, 99991665];

/** Rate limits, a send still under way, and Feishu's internal errors. All may come with status 200 or 400. */
const TRANSIENT = [99991400, 230020, 11232, 11233, 230049, 1500, 2200, 5000, ...STALE_TOKEN];

/** The id or the secret is wrong, or the app is turned off. */
const APP_REFUSED = [10003, 10014, 10015, 99991662, 99991673];

const CREDENTIALS = 'Check FEISHU_APP_ID and FEISHU_APP_SECRET, and set FEISHU_DOMAIN=lark for an app on Lark.';
const PERMISSION = 'Grant the permissions listed in docs/feishu.md, and publish a new version of the app.';
const BOT = 'Add the Bot feature to the app, and publish a new version.';
const CURES: Record<number, string> = {
  11205: BOT,
  230002: 'Add the bot to the chat.',
  230006: BOT,
  230013: 'Add this person to the app’s availability, and publish a new version.',
  230027: PERMISSION,
  99991672: PERMISSION,
};

export function toFeishuError(answer: { status: number; code?: number; msg?: string; resetSeconds?: number }): Error {
  const { status, code, msg, resetSeconds } = answer;
  const texts = code ? `Feishu answered with code ${code}: ${msg?.replace(/\.$/, '')}.` : `Feishu answered ${status}.`;
  if (status >= 500 || status === 408 || status === 429 || TRANSIENT.includes(code ?? 0)) {
    return new RetryableError(texts, { retryAfterMs: resetSeconds ? resetSeconds * 1000 : undefined });
  }
  if (status === 401 || APP_REFUSED.includes(code ?? 0))
    return new SignInError('credentials', `${texts} ${CREDENTIALS}`);
  const cure = code ? CURES[code] : 'That is no answer of its API: check FEISHU_DOMAIN.';
  return new FeishuError(cure ? `${texts} ${cure}` : texts, code);
}
