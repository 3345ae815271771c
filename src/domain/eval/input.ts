import type { Input, Role } from '../ticket/state.js';
import { isMessage, type Message, type Trigger } from '../trigger/trigger.js';
import type { Standing } from './gate.js';

export interface Recipient {
  role: Role;
  /** The Thread is the one that the Ticket came from. */
  isOrigin: boolean;
  /** The Ticket was asked for only after the Trigger happened. */
  cameLater: boolean;
  /** This Ticket, and no other subscriber, is to act on the message. */
  owns: boolean;
}

export function isAutomated({ bot, listedBot, reviewer }: Standing): boolean {
  return bot || listedBot || reviewer;
}

function isBareApproval({ kind, review, text }: Message): boolean {
  return kind === 'review' && review?.approves === true && !text.trim();
}

function isAutomatedReview(message: Message, sender: Standing): boolean {
  if (sender.reviewer) return !isBareApproval(message);
  if (!isAutomated(sender)) return false;
  return message.kind === 'review' ? !message.review?.approves : message.inline?.isReply === false;
}

/** What a Trigger on a subscribed Thread means to one Ticket. `trusted` is what `followUps` says of its sender. */
export function toInput(trigger: Trigger, sender: Standing, trusted: boolean, recipient: Recipient): Input {
  const { id, pull } = trigger;
  const context: Input = { id, kind: 'context', trusted: trusted && !isAutomated(sender) };
  if (trigger.kind === 'note') return { id, kind: 'note' };
  // Bots rewrite their comments at every push, which is not worth a working Executor's attention.
  if (trigger.kind === 'changed') return isAutomated(sender) && trigger.message ? context : { id, kind: 'change' };
  if (trigger.kind === 'closed' || trigger.kind === 'merged' || trigger.kind === 'reopened') {
    // Work can be asked for on a closed Thread, so a close from before the request does not end the Ticket.
    if (recipient.cameLater) return context;
    const canEndTicket = recipient.role !== 'context' && (pull || recipient.isOrigin);
    return canEndTicket ? { id, kind: trigger.kind, pull } : { id, kind: 'change' };
  }
  if (recipient.role === 'context') return context;

  if (isMessage(trigger)) {
    if (!recipient.owns) return context;
    if (pull && isAutomatedReview(trigger, sender))
      return { id, kind: 'review', pull, review: trigger.review?.id ?? id };
    const isForTheAgent = trigger.addressee !== 'other' && !isBareApproval(trigger);
    if (!context.trusted || !isForTheAgent) return context;
    const review = trigger.text.trim() && !trigger.inline?.isReply ? trigger.review?.id : undefined;
    return { id, kind: 'person', thread: trigger.thread, ...(review && { review }) };
  }
  if (!pull || !('head' in trigger)) return context;
  const result = { id, pull, head: trigger.head };
  if (trigger.kind === 'conflict') return recipient.role === 'own' ? { ...result, kind: 'failure' } : context;
  if (trigger.result === 'failed') return { ...result, kind: 'failure' };
  if (trigger.allPassed) return { ...result, kind: 'success' };
  return trigger.allFinished ? { ...result, kind: 'finished' } : context;
}
