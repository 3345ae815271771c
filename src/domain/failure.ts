/** A failure that waiting will not mend. Its message says the cause and the cure, and may be shown to people. */
export class Refusal extends Error {
  override name = 'Refusal';
}

/** A limit that blocks the work: a spent budget, or a transcript that no compaction makes fit. */
export class Exhausted extends Refusal {
  override name = 'Exhausted';
}

/** A failure that waiting may mend: the network, 408, 429, 5xx. Temporal tries again, as late as it is told to. */
export class Outage extends Error {
  override name = 'Outage';
  readonly retryAfterMs: number | undefined;

  constructor(message: string, options: { retryAfterMs?: number; cause?: unknown } = {}) {
    super(message, { cause: options.cause });
    this.retryAfterMs = options.retryAfterMs;
  }
}

export function messageOf(error: unknown): string {
  return typeof error === 'object' && error !== null && 'message' in error ? String(error.message) : String(error);
}

/** The network, a full disk, and a database that is busy or restarting. */
const PASSING =
  /\b(ECONN\w+|EPIPE|ETIMEDOUT|EAI_AGAIN|ENOTFOUND|E\w+UNREACH|ENOSPC|EDQUOT|SQLITE_(FULL|BUSY|IOERR)\w*|08[0P]\d\d|53\d00|57P0\d|40P01)\b|Connection terminated|connection error|trying to connect|UNAVAILABLE/;

export function isPassing(error: unknown): boolean {
  if (typeof error !== 'object' || error === null) return false;
  const { code, cause } = error as { code?: string; cause?: unknown };
  return error instanceof Outage || PASSING.test(`${code} ${messageOf(error)}`) || isPassing(cause);
}
