// What the agent itself sets on its pull requests is no Trigger. The account cannot show that: a person may share it.
import { z } from 'zod';
import type { Repository } from '../client/github-client.js';
import { issueThread } from '../thread.js';
import { Facts, toBodyFact, toTitleFact } from './snapshot.js';

const KEPT = 5;
/** A write that was noted this long before a reading had landed by then, or never will. */
const LANDING_MS = 60_000;

const Writes = z.array(z.object({ at: z.number(), facts: Facts.partial() }));
type Written = Partial<Pick<Facts, 'title' | 'body' | 'draft' | 'base' | 'head'>>;

const writesKey = (name: string, number: number) => `${issueThread(name, number)}:written`;

async function load({ intake, name }: Repository, number: number): Promise<z.infer<typeof Writes>> {
  return Writes.safeParse(await intake.cursor(writesKey(name, number))).data ?? [];
}

/** Call it before a pull request is changed, and after one is opened. */
export async function noteOwnWrite(repository: Repository, number: number, written: Written): Promise<void> {
  const { title, body, draft, base, head } = written;
  const facts = {
    title: title && toTitleFact(repository, title),
    body: body && toBodyFact(repository, body),
    draft,
    base,
    head,
  };
  const writes = [...(await load(repository, number)), { at: repository.api.client.now(), facts }];
  await repository.intake.saveCursor(writesKey(repository.name, number), writes.slice(-KEPT));
}

/** What the agent has set that a reading at `lastReadAt` may not have shown, oldest first. */
export async function loadOwnWrites(repository: Repository, number: number, lastReadAt = 0): Promise<Partial<Facts>[]> {
  const writes = (await load(repository, number)).filter(({ at }) => at > lastReadAt - LANDING_MS);
  return writes.map(({ facts }) =>
    Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined)),
  );
}
