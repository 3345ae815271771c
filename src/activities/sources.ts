import { cancellationSignal, sleep } from '@temporalio/activity';
import { sourceFor } from '../agent/parts.js';
import { messageTo, post, ticketPostKey } from '../agent/post.js';
import { Report } from '../agent/tools/report.js';
import type { CallRef } from '../domain/step.js';
import { issueThread } from '../domain/thread.js';
import type { Dependencies } from './dependencies.js';

export interface TicketPost {
  ticket: number;
  /** Numbers the Ticket's posts. */
  number: number;
  /** The product's own words, or the call whose Report's summary is to be posted. */
  say: string | CallRef;
  /** Pull requests whose links follow. */
  links?: number[];
  /** Post on this pull request, and not in answer to the latest person's message. */
  onPull?: number;
}

export interface SourceActivities {
  /** Runs until it is cancelled, so that idle polls write no history. */
  listen(source: string): Promise<void>;
  acknowledge(triggers: string[]): Promise<void>;
  answer(key: string, trigger: string, text: string): Promise<void>;
  post(post: TicketPost): Promise<void>;
}

export function sourceActivities({ parts, executor }: Dependencies): SourceActivities {
  const { store, forge } = parts;
  return {
    async listen(name) {
      while ((await store.status.setupProblem()) !== null) await sleep(200);
      await parts.sources.find((source) => source.name === name)?.listen(cancellationSignal());
      cancellationSignal().throwIfAborted();
    },

    async acknowledge(ids) {
      for (const trigger of await store.triggers.all(ids)) await sourceFor(parts, trigger.thread).acknowledge(trigger);
    },

    async answer(key, id, text) {
      const to = await store.triggers.get(id);
      if (to) await post(parts, { key: `answer:${key}`, ticket: null, to, text }, cancellationSignal());
    },

    async post({ ticket: id, number, say, links = [], onPull }) {
      const ticket = await store.tickets.get(id);
      const words = typeof say === 'string' ? say : Report.parse(await executor.argumentsOf(say)).summary;
      const urls = await Promise.all(links.map(async (pull) => (await forge.pull(ticket.repository, pull)).url));
      const missing = urls.filter((url) => !words.includes(url)).join('\n');
      // A Source cuts a long message at its end, so there the links go first.
      const text = (words.length > 10_000 ? [missing, words] : [words, missing]).join('\n\n').trim();
      const to = onPull ? issueThread(ticket.repository, onPull) : await messageTo(parts, ticket);
      await post(parts, { key: ticketPostKey(id, number), ticket: id, to, text }, cancellationSignal());
    },
  };
}
