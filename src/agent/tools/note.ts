import { z } from 'zod';
import { PermanentError } from '../../domain/errors.js';
import { countWords } from '../../domain/text/shorten.js';
import { createNote } from '../note.js';
import { forgeFor } from '../services.js';
import { defineTool } from './tool.js';

const MAX_WORDS = 100;

export const note = defineTool({
  name: 'note',
  description: `Pass at most ${MAX_WORDS} words to the agent at work on another issue or pull request.`,
  parameters: z.object({ number: z.number(), text: z.string().trim().min(1).max(2000) }),
  summarize: ({ number }) => `to #${number}`,
  async run({ number, text }, { services, ticket, callKey }) {
    if (countWords(text) > MAX_WORDS) throw new PermanentError(`A note has at most ${MAX_WORDS} words. Shorten it.`);
    const thread = forgeFor(services, ticket.repository).threadName(ticket.repository, number);
    const subscribers = await services.store.subscriptions.on(thread);
    const other = subscribers.find(
      ({ ticket: { id, state }, role }) => id !== ticket.id && role !== 'context' && !state.outcome,
    );
    if (!other) throw new PermanentError(`No other Ticket is at work on #${number}.`);
    await services.addTriggers([createNote(other.ticket, `note:${callKey}`, `Ticket ${ticket.id}`, text)]);
    return { text: 'Passed on. It is read at that Ticket’s next step.' };
  },
});
