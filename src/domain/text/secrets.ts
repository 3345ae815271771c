/** Shorter values are placeholders such as `none`, and masking them would damage ordinary text. */
const SHORTEST_SECRET = 8;
/** How long a token stays known after it has expired, in case the clocks differ. */
const GRACE_MS = 3_600_000;

function listEncodings(secret: string): string[] {
  const base64 = Buffer.from(secret).toString('base64').replace(/=+$/, '');
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret), base64];
}

/** The credentials that this process knows, so that they can be kept out of all that leaves it. */
export class Secrets {
  /** Each secret, and when it expires. */
  readonly #expiries = new Map<string, number>();
  #forms: string[] = [];
  #version = 0;

  /** Tokens that are renewed all day give `expiresAt`, and adding a secret drops those that have long expired. */
  add(secret: string | undefined, expiresAt = Infinity): void {
    if (!secret || secret.length < SHORTEST_SECRET) return;
    const known = this.#expiries.get(secret);
    if (known !== undefined) {
      // A service may give out the same token again, with a longer life.
      if (Number.isFinite(expiresAt)) this.#expiries.set(secret, Math.max(known, expiresAt));
      return;
    }
    for (const [old, expiry] of this.#expiries) if (expiry + GRACE_MS < Date.now()) this.#expiries.delete(old);
    this.#expiries.set(secret, expiresAt);
    this.#forms = [...new Set([...this.#expiries.keys()].flatMap(listEncodings))].sort((a, b) => b.length - a.length);
    this.#version++;
  }

  /** Changes whenever `mask` may give another result. */
  get version(): number {
    return this.#version;
  }

  /** Each secret as it is, and as JSON, a URL and Base64 write it; the longest first. */
  get forms(): readonly string[] {
    return this.#forms;
  }

  mask(text: string): string {
    return this.#forms.reduce((masked, form) => masked.replaceAll(form, '[secret]'), text);
  }

  /** `value` as JSON, with each of its texts masked. */
  json(value: unknown): string {
    return JSON.stringify(value, (_, part: unknown) => (typeof part === 'string' ? this.mask(part) : part));
  }
}
