import type { PublishedBranch } from '../../domain/git/branch.js';
import type { PublishedBranches } from '../../domain/git/local-branches.js';
import type { Store } from '../../store/store.js';

/** The name under which a detached HEAD is stored. Git lets no branch have it. */
export const DETACHED = 'HEAD';
const TRIED_KEPT = 20;

/** What a Ticket has published from its local branches. Its calls run one at a time, so nothing else writes these. */
export class BranchRecords {
  private constructor(
    private readonly table: Store['publishedBranches'],
    private readonly prefix: string,
    readonly byName: PublishedBranches,
  ) {}

  static async load({ publishedBranches: table }: Store, ticket: number): Promise<BranchRecords> {
    const prefix = `${ticket}:`;
    const rows = await table.list(prefix);
    return new BranchRecords(table, prefix, new Map(rows.map(({ key, value }) => [key.slice(prefix.length), value])));
  }

  async update(name: string, change: PublishedBranch): Promise<void> {
    const record = { ...this.byName.get(name), ...change };
    await this.table.set(this.prefix + name, record);
    this.byName.set(name, record);
  }

  addTried(name: string, head: string): Promise<void> {
    const tried = new Set([...(this.byName.get(name)?.tried ?? []), head]);
    return this.update(name, { tried: [...tried].slice(-TRIED_KEPT) });
  }

  get tried(): string[] {
    return [...this.byName.values()].flatMap(({ tried = [] }) => tried);
  }

  written(pull: number): PublishedBranch['written'] {
    return [...this.byName.values()].find((record) => record.pull === pull && record.written)?.written;
  }

  /** After a rename, several names stand for one pull request. */
  async saveWritten(pull: number, written: PublishedBranch['written']): Promise<void> {
    for (const [name, record] of this.byName) if (record.pull === pull) await this.update(name, { written });
  }
}
