import { z } from 'zod';
import { PermanentError } from '../../domain/errors.js';
import { cut } from '../../domain/text/shorten.js';
import { isMessage, toHandedBack } from '../../domain/trigger/trigger.js';
import { loadTicketMessage } from '../post.js';
import { defineTool } from './tool.js';

const LONGEST_REASON = 1000;

export const handBack = defineTool({
  name: 'hand_back',
  description:
    'Send a message that is outside your Mandate to be assessed as new work. By default, the latest person’s.',
  parameters: z.object({ reason: z.string(), message: z.string().nullish() }),
  summarize: ({ reason }) => reason,
  async run({ message: id, reason }, { services, ticket }) {
    const message = await loadTicketMessage(services, ticket, id || undefined);
    if (!isMessage(message)) throw new PermanentError('Only a message can be handed back.');
    if (message.handedBackBy)
      throw new PermanentError('That message was handed back once already. Do it, or say why you will not.');
    const [input] = await services.store.subscriptions.deliveries(ticket.id, [message.id]);
    // Otherwise a model could turn a message that the gate refused into a request for work.
    if (input?.kind !== 'person' && !ticket.mandate.request.includes(message.id)) {
      throw new PermanentError('That message was only context for you, so there is nothing to hand back.');
    }
    await services.addTriggers([toHandedBack(message, ticket.id, cut(reason, LONGEST_REASON))]);
    return { text: 'Handed back. It is no longer yours to do.' };
  },
});
