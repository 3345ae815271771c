import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Sender } from '../../../domain/trigger/trigger.js';
import type { Source } from '../../../ports/source.js';
import { CACHE_OPTIONS } from '../client/cache.js';
import { unlessDenied } from '../client/errors.js';
import type { GitHubClient } from '../client/github-client.js';
import { User } from '../client/schemas.js';

/** Long enough that a flood of messages costs few requests, and short enough that a removal soon counts. */
const ACCESS_MS = 5000;
/** A writer whose membership is hidden looks like an outsider, so outsiders are checked too, at a limited rate. */
const OUTSIDERS_ASKED_PER_MINUTE = 20;
const Identified = z.object({ id: z.number() });
const Permission = z.object({ permission: z.string(), user: User.nullish() });

function parseEntry(entry: string): { path: string; organisation?: string } {
  const [name = '', team] = entry.split('/').map(encodeURIComponent);
  return team ? { path: `/orgs/${name}/teams/${team.toLowerCase()}`, organisation: name } : { path: `/users/${name}` };
}

/** Resolves accounts, teams and write access, by ids that survive a rename. */
export function createPeopleMethods(github: GitHubClient): Pick<Source, 'identify' | 'members' | 'canWrite'> {
  const teams = new LRUCache<string, string[], string>({
    ...CACHE_OPTIONS,
    ttl: ACCESS_MS,
    fetchMethod: (id, _stale, { context: entry }) => teamMembers(entry, id),
  });
  const writers = new LRUCache<string, boolean, Parameters<Source['canWrite']>>({
    ...CACHE_OPTIONS,
    ttl: ACCESS_MS,
    fetchMethod: (_key, _stale, { context }) => canWrite(...context),
  });
  let outsidersAsked: number[] = [];

  function mayAskAbout({ association = '' }: Sender): boolean {
    if (!/^(NONE|FIRST_TIME)/.test(association)) return true;
    outsidersAsked = outsidersAsked.filter((at) => Date.now() - at < 60_000);
    return outsidersAsked.length < OUTSIDERS_ASKED_PER_MINUTE && outsidersAsked.push(Date.now()) > 0;
  }

  async function identify(entry: string): Promise<string | undefined> {
    const { path, organisation } = parseEntry(entry);
    const { api } = await github.openAny(organisation);
    const found = await unlessDenied(api.get(path, Identified), 404);
    return found && `${organisation ? 'team:' : ''}${found.id}`;
  }

  async function teamMembers(entry: string, id: string): Promise<string[]> {
    // Another team may have taken the name.
    if ((await identify(entry)) !== id) return [];
    const { path, organisation } = parseEntry(entry);
    const { api } = await github.openAny(organisation);
    return (await api.list(`${path}/members`, User)).map((member) => String(member.id));
  }

  async function canWrite(repository: string, sender: Sender): Promise<boolean> {
    if (!mayAskAbout(sender)) return false;
    const { api } = await github.open(repository);
    const path = `collaborators/${encodeURIComponent(sender.login)}/permission`;
    const { permission = 'none', user } = (await unlessDenied(api.get(path, Permission), 403, 404)) ?? {};
    return ['owner', 'admin', 'maintain', 'write'].includes(permission) && (!user || String(user.id) === sender.id);
  }

  return {
    identify,
    members: async (entry, id) => (entry.includes('/') ? teams.forceFetch(id, { context: entry }) : [id]),
    canWrite: (repository, sender) =>
      writers.forceFetch(`${repository} ${sender.id}`, { context: [repository, sender] }),
  };
}
