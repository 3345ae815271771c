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
  if (recipient.role === 'context') return context;

  if (isMessage(trigger)) {
    if (!recipient.owns) return context;
    if (pull && isAutomatedReview(trigger, sender))
      return { id, kind: 'review', pull, review: trigger.review?.id ?? id };
    const isForTheAgent = trigger.addressee !== 'other' && !isBareApproval(trigger);
    return context.trusted && isForTheAgent ? { id, kind: 'person', thread: trigger.thread } : context;
  }
  switch (trigger.kind) {
    case 'check':
      if (pull && trigger.result === 'failed') return { id, kind: 'failure', pull, head: trigger.head };
      return pull && trigger.allPassed ? { id, kind: 'success', pull, head: trigger.head } : context;
    case 'conflict':
      return pull && recipient.role === 'own' ? { id, kind: 'failure', pull, head: trigger.head } : context;
    default:
      // Work can be asked for on a closed Thread, so a close from before the request does not end the Ticket.
      return (pull || recipient.isOrigin) && !recipient.cameLater ? { id, kind: trigger.kind, pull } : context;
  }
}
