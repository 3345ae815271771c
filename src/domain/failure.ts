/** A failure that waiting will not mend. Its message says the cause and the cure, and may be shown to people. */
export class Refusal extends Error {
  override name = 'Refusal';
}

/** A transcript that the model cannot take, however it is compacted. */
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
