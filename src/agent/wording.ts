import { clip, findClipLength, takeLatestWithin, quote } from '../domain/text/excerpt.js';
import { oneLine } from '../domain/text/shorten.js';
import { issueNumber, threadLabel } from '../domain/trigger/thread.js';
import {
  describeCheckResult,
  isMessage,
  UNKNOWN_SENDER,
  type Message,
  type Sender,
  type Trigger,
} from '../domain/trigger/trigger.js';
import type { ThreadHistory } from '../ports/source.js';

const MESSAGE_KINDS: Record<Message['kind'], string> = {
  opened: 'Opening post',
  comment: 'Message',
  review: 'Review',
  inline: 'Inline comment',
  assigned: 'Assignment',
};

function formatSender({ login, bot }: Sender): string {
  return `${oneLine(login, 80)}${bot ? ' (a bot)' : ''}`;
}

function describeCheck(check: Extract<Trigger, { kind: 'check' }>): string {
  const { result, skipped, allPassed, allFinished, thread, head } = check;
  const line = `A check ${describeCheckResult(result, skipped)} on ${threadLabel(thread)} at ${head.slice(0, 10)}`;
  if (!check.pull || allFinished === undefined) return line;
  if (!allFinished) return `${line}, and others are still running`;
  return `${line}. All its checks have ${allPassed ? 'passed or were skipped' : 'finished, and not all passed'}`;
}

/** One line that says what a Trigger is. Its text goes under it, quoted. */
export function describeTrigger(trigger: Trigger): string {
  const where = threadLabel(trigger.thread);
  if (isMessage(trigger)) {
    const { kind, id, sender, review, inline } = trigger;
    const reply = inline?.isReply ? ', in reply' : '';
    const position = inline ? ` at ${JSON.stringify(oneLine(inline.place, 300))}${reply}` : '';
    // A review that release 0.1.0 stored says only whether it approves.
    const said = kind === 'review' && (review?.verdict ?? (review?.approves && 'approved'));
    const verdict = said ? ` (verdict: ${said})` : '';
    return `${MESSAGE_KINDS[kind]} ${id} from ${formatSender(sender)} on ${where}${position}${verdict}`;
  }
  switch (trigger.kind) {
    case 'check':
      return describeCheck(trigger);
    case 'changed':
      return `On ${where}, ${oneLine(trigger.summary, 400)}${trigger.head ? '. Fetch, and look before you publish' : ''}`;
    case 'conflict':
      return `${where} conflicts with its base at ${trigger.head.slice(0, 10)}. Fetch, merge the base and publish`;
    case 'note':
      return `Note from ${oneLine(trigger.sender.login, 80)}`;
    default: {
      const by = trigger.sender.id === UNKNOWN_SENDER.id ? '' : ` by ${formatSender(trigger.sender)}`;
      return `${where} was ${trigger.kind}${trigger.reason ? ` as ${oneLine(trigger.reason, 40)}` : ''}${by}`;
    }
  }
}

/** `text` under `head`, quoted in about `length` characters. */
export function formatQuotation(head: string, text: string, length = Infinity): string {
  return text.trim() ? `${head}:\n${clip(quote(text), length).replace(/\n(?!> )/g, '\n> ')}` : `${head}.`;
}

export interface Quotation {
  head: string;
  text: string;
}

/** Each text under its head, in about `length` characters together. The longest are clipped first. */
export function formatQuotations(quotations: Quotation[], length: number): string {
  const each = findClipLength(
    quotations.map(({ text }) => quote(text)),
    length,
  );
  return quotations.map(({ head, text }) => formatQuotation(head, text, each)).join('\n\n');
}

/** A Thread in about `length` characters: its opening post, its latest messages, and how many are left out. */
export function formatThread(
  thread: string,
  history: ThreadHistory,
  shownElsewhere: Pick<Trigger, 'id'>[],
  length: number,
): string {
  const skipped = new Set(shownElsewhere.map(({ id }) => id));
  const [opening = '', ...later] = history.messages.map(({ id, sender, text, own }, index) => {
    if (skipped.has(id)) return '';
    const share = index === 0 ? length / 3 : length / (sender.bot && !own ? 24 : 6);
    return formatQuotation(`${id} from ${own ? 'the agent' : formatSender(sender)}`, text, Math.floor(share));
  });
  const others = later.filter(Boolean);
  const latest = takeLatestWithin(others, length - opening.length, (message) => message.length);
  const omitted = history.omitted + others.length - latest.length;
  const issue = issueNumber(thread);
  const gap = `[${omitted} messages left out${issue ? `; they are at issues/${issue}/comments` : ''}]`;
  return [
    formatQuotation('Title', oneLine(history.title, 300)),
    oneLine(history.facts ?? '', 600),
    opening,
    omitted ? gap : '',
    ...latest,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Markdown sections. Those with no text are left out. */
export function formatSections(sections: [heading: string, text: string | undefined][]): string {
  return sections.flatMap(([heading, text]) => (text?.trim() ? `# ${heading}\n${text.trim()}` : [])).join('\n\n');
}
