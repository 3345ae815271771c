/** Shorter values are placeholders such as `none`, and masking them would damage ordinary text. */
const SHORTEST_SECRET = 8;

/** The credentials that this process knows, so that they can be kept out of all that leaves it. */
export class Secrets {
  #forms: string[] = [];

  add(secret: string | undefined): void {
    if (!secret || secret.length < SHORTEST_SECRET || this.#forms.includes(secret)) return;
    const base64 = Buffer.from(secret).toString('base64').replace(/=+$/, '');
    const forms = [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret), base64];
    this.#forms = [...new Set([...this.#forms, ...forms])].sort((a, b) => b.length - a.length);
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
