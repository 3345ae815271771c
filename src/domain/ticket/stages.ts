export const STAGES = [
  'queued',
  'working',
  'waiting',
  'awaiting-answer',
  'awaiting-review',
  'blocked',
  'failed',
  'ended',
] as const;
export type Stage = (typeof STAGES)[number];

export const LIVE_STAGES = STAGES.filter((stage) => stage !== 'ended');

export const OUTCOMES = ['completed', 'merged', 'closed', 'dropped', 'stopped'] as const;
export type Outcome = (typeof OUTCOMES)[number];
