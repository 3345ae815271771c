// A repository keeps its numeric id when it is renamed or transferred. All that is stored about it goes by the name
// under which it was first seen, its lasting name, so that nothing has to be rewritten.
import { z } from 'zod';
import { unlessPermanent } from '../../../domain/errors.js';
import type { Intake } from '../../../ports/source.js';
import type { RepositoryFacts } from './schemas.js';

export interface Located {
  /** The lasting name. */
  name: string;
  facts: RepositoryFacts;
}

/** Reads a repository by `id` if given, else by name. Undefined if GitHub shows none. */
type ReadFacts = (name: string, id?: number) => Promise<RepositoryFacts | undefined>;

/** Which repository a lasting name stands for, and what it was called when last seen. */
const Pin = z.object({ id: z.number(), fullName: z.string() });

const pinKey = (name: string) => `github:${name.toLowerCase()}:pin`;
const aliasKey = (name: string) => `github:${name.toLowerCase()}:alias-of`;
const idKey = (id: number) => `github:id:${id}`;
export const startKey = (name: string): string => `github:${name.toLowerCase()}:start`;

export class Identities {
  constructor(
    private readonly intake: Intake,
    private readonly read: ReadFacts,
  ) {}

  /** The lasting name of the repository that `name` led to when GitHub was last asked. */
  async lastingName(name: string): Promise<string> {
    return (await this.#text(aliasKey(name))) ?? name;
  }

  /** The repository that GitHub shows under `name` today, or else the one that it showed there before. */
  async byName(name: string): Promise<Located | undefined> {
    const facts = (await this.read(name)) ?? (await this.#pinned(await this.lastingName(name)));
    if (!facts) return undefined;
    const located = await this.#locate(facts);
    await this.#save(aliasKey(name), located.name);
    return located;
  }

  /** The repository of stored work, even if another has taken its name since. */
  async byLastingName(name: string): Promise<Located | undefined> {
    if (!(await this.#pin(name))) return this.byName(name);
    const facts = await this.#pinned(name);
    return facts && this.#locate(facts);
  }

  async #pinned(name: string): Promise<RepositoryFacts | undefined> {
    const pin = await this.#pin(name);
    if (!pin) return undefined;
    const facts = await this.read(pin.fullName);
    return facts?.id === pin.id ? facts : this.read(pin.fullName, pin.id);
  }

  async #locate(facts: RepositoryFacts): Promise<Located> {
    const name = (await this.#text(idKey(facts.id))) ?? (await this.#chooseName(facts));
    await this.#save(pinKey(name), { id: facts.id, fullName: facts.full_name });
    await this.#save(idKey(facts.id), name);
    await this.#save(aliasKey(facts.full_name), name);
    return { name, facts };
  }

  /** Work may have been stored with no id, under a name that now redirects to this repository. */
  async #chooseName(facts: RepositoryFacts): Promise<string> {
    const { intake } = this;
    const watched = (await intake.cursorKeys('github:')).flatMap((key) => /^github:(.+):start$/.exec(key)?.[1] ?? []);
    const [stored] = await this.#namesResolvingTo(facts, await intake.repositories());
    const isTaken = ((await this.#pin(facts.full_name))?.id ?? facts.id) !== facts.id;
    const name = stored ?? (isTaken ? `${facts.full_name}~${facts.id}` : facts.full_name);

    const starts = (await this.#namesResolvingTo(facts, watched)).map((earlier) => intake.cursor(startKey(earlier)));
    if (starts.length > 0) await this.#save(startKey(name), Math.min(...(await Promise.all(starts)).map(Number)));
    return name;
  }

  async #namesResolvingTo({ id, full_name }: RepositoryFacts, names: string[]): Promise<string[]> {
    const resolveId = async (name: string) => {
      const pin = await this.#pin(name);
      if (pin || name.toLowerCase() === full_name.toLowerCase()) return pin?.id ?? id;
      return (await this.read(name).catch(unlessPermanent))?.id;
    };
    const ids = await Promise.all(names.map(resolveId));
    return names.filter((_, index) => ids[index] === id);
  }

  async #pin(name: string): Promise<z.infer<typeof Pin> | undefined> {
    return Pin.safeParse(await this.intake.cursor(pinKey(name))).data;
  }

  async #text(key: string): Promise<string | undefined> {
    return z.string().safeParse(await this.intake.cursor(key)).data;
  }

  async #save(key: string, value: unknown): Promise<void> {
    if (JSON.stringify(await this.intake.cursor(key)) !== JSON.stringify(value))
      await this.intake.saveCursor(key, value);
  }
}
