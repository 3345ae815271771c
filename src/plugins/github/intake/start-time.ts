import { z } from 'zod';
import { flatMapInSlices } from '../../../domain/text/time-slices.js';
import { DAY_MS } from '../../../domain/time.js';
import { findAddressee } from '../../../domain/trigger/mention.js';
import type { Intake } from '../../../ports/source.js';
import { unlessDenied } from '../client/errors.js';
import { type Repository, ifSupported } from '../client/github-client.js';
import { startKey } from '../client/identity.js';
import { Comment, Issue, iso } from '../client/schemas.js';

const MOST_REMEMBERED = 1000;
/** How far back the first poll looks for messages. With no `since`, lists can fail on a very large repository. */
const EDITABLE_MS = 30 * DAY_MS;
const Ids = z.array(z.string());

const unaddressedKey = ({ name }: Pick<Repository, 'name'>) => `github:${name.toLowerCase()}:unaddressed`;

/** When the agent first watched a repository, which is `now` if it never has. Earlier messages are no Triggers. */
export async function ensureStartTime(intake: Intake, name: string, now: number): Promise<number> {
  const stored = await intake.cursor(startKey(name));
  if (typeof stored === 'number') return stored;
  // GitHub's times have whole seconds.
  const start = now - (now % 1000);
  await intake.saveCursor(startKey(name), start);
  return start;
}

/** Ids of messages from before the start that had no mention. If one has a mention later, an edit added it. */
export async function loadUnaddressed(repository: Repository): Promise<string[] | undefined> {
  return Ids.safeParse(await repository.intake.cursor(unaddressedKey(repository))).data;
}

export async function saveUnaddressed(repository: Repository, ids: string[]): Promise<void> {
  const known = await loadUnaddressed(repository);
  if (known && ids.every((id) => known.includes(id))) return;
  const all = [...new Set([...(known ?? []), ...ids])];
  await repository.intake.saveCursor(unaddressedKey(repository), all.slice(-MOST_REMEMBERED));
}

/** Returns the start time. The first call also records the latest messages, which are likeliest to be edited. */
export async function initRepository(repository: Repository): Promise<number> {
  const { api, intake, agent, name } = repository;
  const now = api.client.now();
  if (!(await loadUnaddressed(repository))) {
    const query = { state: 'all', sort: 'updated', direction: 'desc', since: iso(now - EDITABLE_MS) };
    const latest = { query, pages: 1 };
    const [issues, comments = [], inline = []] = await Promise.all([
      api.list('issues', Issue, latest),
      unlessDenied(api.list('issues/comments', Comment, latest), 404),
      ifSupported(repository, 'inline comments', () => api.list('pulls/comments', Comment, latest)),
    ]);
    const unaddressed = <Item extends Comment>(items: Item[]) =>
      flatMapInSlices<Item, Item>(items, (item) => (findAddressee(item.body, agent.login) === 'agent' ? [] : [item]));
    await saveUnaddressed(repository, [
      ...(await unaddressed(issues)).map(({ number }) => `${name}#${number}`),
      ...(await unaddressed(comments)).map(({ id }) => `comment-${id}`),
      ...(await unaddressed(inline)).map(({ id }) => `inline-${id}`),
    ]);
  }
  return ensureStartTime(intake, name, now);
}
