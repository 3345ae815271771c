import { cancellationSignal, sleep } from '@temporalio/activity';
import { z } from 'zod';
import { loadCall } from '../agent/executor/run-call.js';
import { forgeFor, loadRequest, sourceFor } from '../agent/services.js';
import { loadTicketMessage, post } from '../agent/post.js';
import { messageOf, PermanentError } from '../domain/errors.js';
import { cut } from '../domain/text/shorten.js';
import { describePostThread } from '../domain/ticket/outbox.js';
import type { TicketRecord } from '../domain/ticket/record.js';
import type { PendingPost } from '../domain/ticket/state.js';
import type { Dependencies } from './dependencies.js';

export interface SourceActivities {
  /** Runs until it is cancelled, so that idle polls write no history. */
  listen(source: string): Promise<void>;
  acknowledge(triggers: string[], evalKey?: string): Promise<void>;
  answer(key: string, trigger: string, text: string, interim?: boolean): Promise<void>;
  /** If the Source refuses it, gives the reason and the start of the text. */
  post(ticket: number, post: PendingPost): Promise<{ refusal?: string }>;
}

export function sourceActivities({ services, longWork }: Dependencies): SourceActivities {
  const { store, secrets } = services;

  /** A call is a `reply` or a `report`. A model may give either one the other's argument too. */
  async function wordsOf({ say }: PendingPost): Promise<string> {
    if (typeof say === 'string') return say;
    const call = await loadCall(services, say);
    return z
      .string()
      .trim()
      .parse(JSON.parse(call.arguments)[call.name === 'reply' ? 'text' : 'summary']);
  }

  async function send(ticket: TicketRecord, owed: PendingPost, words: string, signal: AbortSignal): Promise<void> {
    const forge = forgeFor(services, ticket.repository);
    const urls = await Promise.all(owed.links.map(async (pull) => (await forge.pull(ticket.repository, pull)).url));
    const missing = urls.filter((url) => !words.includes(url)).join('\n');
    // A Source cuts a long message at its end, so there the links go first.
    const text = (words.length > 10_000 ? [missing, words] : [words, missing]).join('\n\n').trim();
    const to =
      typeof owed.to === 'number'
        ? forge.threadName(ticket.repository, owed.to)
        : await (owed.to ? loadTicketMessage(services, ticket, owed.to.id) : loadRequest(services, ticket));
    await post(services, { key: owed.key, ticket: ticket.id, to, text, interim: owed.interim }, signal);
  }

  return {
    async listen(name) {
      while ((await store.status.setupProblem()) !== null) await sleep(200);
      await services.sources.find((source) => source.name === name)?.listen(cancellationSignal());
      cancellationSignal().throwIfAborted();
    },

    async acknowledge(ids, evalKey) {
      for (const trigger of await store.triggers.all(ids))
        await sourceFor(services, trigger.thread).acknowledge(trigger);
      if (evalKey) await store.evals.advance(evalKey, 'acknowledged');
    },

    async answer(evalKey, id, text, interim) {
      const [key, to] = [`answer:${evalKey}`, await store.triggers.get(id)];
      if (to) await longWork.run(key, (signal) => post(services, { key, ticket: null, to, text, interim }, signal));
    },

    async post(id, owed) {
      const ticket = await store.tickets.get(id);
      const words = await wordsOf(owed);
      try {
        await longWork.run(owed.key, (signal) => send(ticket, owed, words, signal));
        return {};
      } catch (error) {
        // A stopped Ticket's run may close before its cancellation gets here, which looks like a missed heartbeat.
        if (cancellationSignal().aborted && (await store.tickets.get(id)).state.outcome === 'stopped')
          longWork.abandonOne(owed.key);
        if (!(error instanceof PermanentError)) throw error;
        const why = `This could not be posted on ${describePostThread(owed, ticket)}. ${messageOf(error)}`;
        services.log.warn({ ticket: id }, why);
        return { refusal: `${cut(secrets.mask(why), 400)}\n\n${cut(secrets.mask(words), 600)}` };
      }
    },
  };
}
