const MAX_CHANGED_LINES = 200;

export interface MergeFacts {
  state: 'open' | 'closed' | 'merged';
  draft: boolean;
  changedLines: number;
  checksPassed: boolean;
  /** An allowed person has approved this very commit. */
  approved: boolean;
}

/** For a Ticket's own pull request that it has reported ready, with `autoMerge` on. */
export function mayMerge({ state, draft, changedLines, checksPassed, approved }: MergeFacts): boolean {
  return state === 'open' && !draft && changedLines < MAX_CHANGED_LINES && checksPassed && approved;
}
