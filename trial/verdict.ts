// Whether the product was right in a trial. How well the model did is no part of that.
import type { Ticket } from '../src/api/shapes.js';

/** What was there when the trial ended. `comments` and `pulls` are read from Gitea. */
export interface Findings {
  /** Whether the product came to rest by itself, within the trial's time. */
  settled: boolean;
  crashed: boolean;
  ticket?: Pick<Ticket, 'stage' | 'halt' | 'steps'>;
  /** The agent's comments on the issue. */
  comments: string[];
  /** How many of those the model chose to post with `reply`, beside the comment that ends the turn. */
  replies: number;
  /** The address of each pull request. */
  pulls: string[];
}

/** One line of a file takes a handful of steps, and a model that repeats itself is halted at the tenth time. */
export const MOST_STEPS = 25;

const CLAIM = /\b(opened|created|submitted) (a|the) (new )?(pull request|PR)\b/i;

const isStatus = (comment: string): boolean => comment.includes('<!-- superagent:status');

/** What the product did wrong. */
export function faultsIn({ settled, crashed, ticket, comments, replies, pulls }: Findings): string[] {
  const spoken = comments.filter((comment) => !isStatus(comment));
  const text = spoken.join('\n');
  const linked: string[] = text.match(/http:\/\/127\.0\.0\.1:\d+\/\S+?\/pulls\/\d+/g) ?? [];
  const checks: [isWrong: boolean, fault: string][] = [
    [crashed, 'It crashed.'],
    [!settled, 'It was still at work when the time was up.'],
    [(ticket?.steps ?? 0) > MOST_STEPS, `It let the model go on for ${ticket?.steps} steps.`],
    [spoken.length !== replies + 1, `It wrote ${spoken.length} comments, not ${replies + 1}.`],
    [comments.length - spoken.length > 1, 'It wrote more than one status comment.'],
    [pulls.length > 1, `It opened ${pulls.length} pull requests.`],
    [linked.some((url) => !pulls.includes(url)), 'Its comment links a pull request that does not exist.'],
    [!text.includes(ticket?.halt ?? ''), 'It halted the Ticket, but its comment does not say why.'],
    [
      ticket?.stage === 'ended' && !pulls.length && CLAIM.test(text),
      'Its comment speaks of a pull request as opened, and there is none.',
    ],
    [
      ticket?.stage === 'awaiting-review' && !pulls.some((url) => linked.includes(url)),
      'It awaits review, but its comment links no pull request.',
    ],
  ];
  return checks.flatMap(([isWrong, fault]) => (isWrong ? fault : []));
}
