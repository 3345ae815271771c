// What a Thread looked like when it was last read. GitHub has no list of edits, so they are found by comparing.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { isMessage } from '../../../domain/trigger/trigger.js';
import { visibleCharacters, visibleText } from '../../../domain/trigger/visible-text.js';
import type { Repository } from '../client/github-client.js';
import type { ParsedMessage } from '../messages/messages.js';
import type { Subject } from '../messages/subject.js';
import { issueThread } from '../thread.js';

/** A message this new may be the request, which a model gets as it was stored and not as it is now. */
const RECENT_MS = 3_600_000;

export const Facts = z.object({
  title: z.string(),
  /** A hash of what readers see of the opening post. */
  body: z.string(),
  labels: z.array(z.string()),
  assignees: z.array(z.string()),
  milestone: z.string(),
  locked: z.boolean(),
  draft: z.boolean(),
  base: z.string(),
  head: z.string(),
});
export type Facts = z.infer<typeof Facts>;

const Snapshot = z.object({
  /** Counts the readings that found a change, so that a poll and a webhook give its Trigger the same id. */
  revision: z.number(),
  /** When it was taken, by GitHub's clock. */
  at: z.number(),
  facts: Facts,
  /** A hash of each comment's and review's text, by its Trigger's id. */
  messages: z.record(z.string(), z.string()),
  /** A hash of GitHub's answers. While it stays the same, there is nothing to compare. */
  digest: z.string().optional(),
  inlineCount: z.number().optional(),
});
export type Snapshot = z.infer<typeof Snapshot>;

export function hash(text: string): string {
  return createHash('sha256').update(text.replace(/\s+$/gm, '').trim()).digest('hex').slice(0, 12);
}

type Masking = Pick<Repository, 'secrets'>;
export const toTitleFact = ({ secrets }: Masking, title: string): string =>
  secrets.mask(visibleCharacters(title)).trim();
export const toBodyFact = ({ secrets }: Masking, body: string): string => hash(secrets.mask(visibleText(body)));

export function toFacts(repository: Repository, { issue, pull }: Subject): Facts {
  return {
    title: toTitleFact(repository, issue.title),
    body: toBodyFact(repository, issue.body),
    labels: issue.labels?.map(({ name }) => name) ?? [],
    assignees: issue.assignees?.flatMap((user) => user?.login ?? []) ?? [],
    milestone: issue.milestone?.title ?? '',
    locked: issue.locked ?? false,
    draft: pull?.draft ?? false,
    base: pull?.base.ref ?? '',
    head: pull?.head.sha ?? '',
  };
}

/** The text that a message's Trigger has, if it was stored and may differ from the present one. */
export async function loadStoredText({ intake, api }: Repository, parsed: ParsedMessage): Promise<string | undefined> {
  const { message, createdAt, updatedAt } = parsed;
  // An earlier release may have read the same body a little differently, and that is no edit.
  if (updatedAt <= createdAt && api.client.now() - createdAt > RECENT_MS) return undefined;
  const stored = (await intake.find(`${message.id}-edit`)) ?? (await intake.find(message.id));
  return stored && isMessage(stored) ? stored.text : undefined;
}

const snapshotKey = (name: string, number: number) => `${issueThread(name, number)}:snapshot`;

export async function loadSnapshot({ intake, name }: Repository, number: number): Promise<Snapshot | undefined> {
  return Snapshot.safeParse(await intake.cursor(snapshotKey(name, number))).data;
}

export function saveSnapshot({ intake, name }: Repository, number: number, snapshot: Snapshot): Promise<void> {
  return intake.saveCursor(snapshotKey(name, number), snapshot);
}

/**
 * Records a Thread as a model is about to read it, so that an edit made before the first poll of it is found too.
 * The snapshot of a Thread that a Ticket follows stays: its Executor may not have heard of a change yet.
 */
export async function rememberThread(repository: Repository, subject: Subject, read: ParsedMessage[]): Promise<void> {
  const { api, intake, name } = repository;
  const { number } = subject.issue;
  const earlier = await loadSnapshot(repository, number);
  if (earlier && (await intake.followed(name, [issueThread(name, number)])).length) return;
  const at = api.client.now();
  const facts = toFacts(repository, subject);
  const messages: Snapshot['messages'] = {};
  for (const parsed of read) {
    const { id, kind, text, addressee } = parsed.message;
    const mayBeRequest = at - parsed.createdAt < RECENT_MS || addressee === 'agent';
    const told = (mayBeRequest && (await loadStoredText(repository, parsed))) || text;
    if (kind !== 'opened') messages[id] = hash(told);
    else if (told !== text) {
      const [title = '', ...paragraphs] = told.split('\n\n');
      Object.assign(facts, { title: title.trim(), body: hash(paragraphs.join('\n\n')) });
    }
  }
  await saveSnapshot(repository, number, { revision: (earlier?.revision ?? 0) + 1, at, facts, messages });
}
