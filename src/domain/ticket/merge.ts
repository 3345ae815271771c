const MAX_CHANGED_LINES = 200;

export interface MergeFacts {
  state: 'open' | 'closed' | 'merged';
  draft: boolean;
  changedLines: number;
  checksPassed: boolean;
  /** An allowed person has approved this very commit. */
  approved: boolean;
}

/** Whether `autoMerge` may merge a Ticket's own pull request, once the Ticket has reported it ready. */
export function mayMerge({ state, draft, changedLines, checksPassed, approved }: MergeFacts): boolean {
  return state === 'open' && !draft && changedLines < MAX_CHANGED_LINES && checksPassed && approved;
}
