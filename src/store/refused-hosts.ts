import type { MarkQueries } from './marks.js';

export const REFUSED_HOST = 'refused-host:';
const SHOWN = 20;

/** The `host:port` entries that each Ticket's commands were refused. */
export class RefusedHostQueries {
  constructor(private readonly marks: MarkQueries) {}

  add(ticket: number, entry: string): Promise<void> {
    return this.marks.set(`${REFUSED_HOST}${ticket}:${entry}`, true);
  }

  /** The newest first. */
  async of(ticket: number): Promise<{ host: string; at: string }[]> {
    const marks = await this.marks.under(`${REFUSED_HOST}${ticket}:`);
    const hosts = marks.map(({ name, updatedAt }) => ({ host: name, at: updatedAt }));
    return hosts.sort((a, b) => b.at.localeCompare(a.at)).slice(0, SHOWN);
  }
}
