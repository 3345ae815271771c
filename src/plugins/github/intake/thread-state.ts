import { z } from 'zod';
import type { Trigger } from '../../../domain/trigger/trigger.js';
import type { Repository } from '../client/github-client.js';
import { Issue, PullRequest, type User, iso } from '../client/schemas.js';
import { checkTriggers, listChecks } from '../forge/checks.js';
import { parsePageUrl, toSender } from '../messages/messages.js';
import { issueThread } from '../thread.js';

/** A Thread's last stored state. `changes` counts closes and reopenings, so polls and webhooks make the same ids. */
const SavedState = z.object({ isPull: z.boolean(), state: z.enum(['open', 'closed', 'merged']), changes: z.number() });
type SavedState = z.infer<typeof SavedState>;

export function toState({ state, merged_at }: Pick<PullRequest, 'state' | 'merged_at'>): SavedState['state'] {
  return merged_at ? 'merged' : state === 'closed' ? 'closed' : 'open';
}

export interface ThreadState {
  isOpenPull: boolean;
  head?: string;
  checksRunning: boolean;
  /** Differs from the previous read's if anything has happened. */
  fingerprint: string;
  /** Its checks and its conflict, which may have been stored before. */
  triggers: Trigger[];
  /** Stores a Trigger if the Thread was closed, merged or reopened since its state was last saved. */
  storeStateChange(): Promise<void>;
}

/** Reads the present state of a followed Thread, so that neither a gap nor the order of events can mislead. */
export async function readThread(repository: Repository, number: number): Promise<ThreadState> {
  const { api, intake, name } = repository;
  const thread = issueThread(name, number);
  const key = `${thread}:state`;
  const saved = SavedState.safeParse(await intake.cursor(key)).data;
  const issue = saved?.isPull ? undefined : await api.get(`issues/${number}`, Issue);
  const pull =
    issue && !parsePageUrl(issue.html_url)?.isPull ? undefined : await api.get(`pulls/${number}`, PullRequest);
  const subject = (pull ?? issue) as PullRequest | Issue;
  const state = toState(subject);
  const event = (id: string, text: string, by?: User | null) => ({
    id: `${name}#${number}-${id}`,
    thread,
    repository: name,
    scope: pull ? 'pulls' : 'issues',
    observed: false,
    sender: by ? toSender(by) : { id: 'github', login: 'github', bot: true },
    text,
    url: subject.html_url,
    at: iso(subject.closed_at ?? subject.updated_at),
    ...(pull && { pull: number }),
  });

  const open = pull && state === 'open' && pull.head.sha ? pull : undefined;
  const checks = open ? await listChecks(repository, open.head.sha) : [];
  const where = open && { thread, head: open.head.sha, url: open.html_url, pull: number, base: open.base.ref };
  const triggers = where ? checkTriggers(repository, checks, where) : [];
  if (open?.mergeable_state === 'dirty') {
    const text = `#${number} conflicts with its base, ${open.base.ref}.`;
    triggers.push({ ...event(`conflict-${open.head.sha.slice(0, 7)}`, text), kind: 'conflict', head: open.head.sha });
  }

  return {
    isOpenPull: Boolean(open),
    head: open?.head.sha,
    checksRunning: checks.some(({ result }) => result === 'pending'),
    fingerprint: [subject.updated_at, open?.head.sha, checks.length, ...triggers.map(({ id }) => id)].join(),
    triggers,
    async storeStateChange() {
      if (saved?.state === state) return;
      const changed = state !== (saved?.state ?? 'open');
      const changes = (saved?.changes ?? 0) + Number(changed);
      const kind = state === 'open' ? 'reopened' : state;
      const by = state === 'open' ? undefined : (pull?.merged_by ?? issue?.closed_by);
      if (changed) await intake.add([{ ...event(`${kind}-${changes}`, `#${number} was ${kind}.`, by), kind }]);
      await intake.saveCursor(key, { isPull: Boolean(pull), state, changes } satisfies SavedState);
    },
  };
}
