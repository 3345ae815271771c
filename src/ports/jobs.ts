import type { OutputMark } from '../domain/executor/output.js';

type JobState =
  | { state: 'running' | 'killed' }
  /** `leftovers`: when its shell ended, processes that it had started were still running. */
  | { state: 'exited'; exitCode: number; leftovers?: true }
  /** The job was started, and neither its process nor its exit status can be found. */
  | { state: 'lost' };

export type Job = JobState & {
  /** Valid text of at most 50,000 characters: the start, the end, and where the rest can be read. */
  output: string;
  /** Where `output` ends, if it was asked for from a mark on. */
  mark?: OutputMark;
};

/** A Ticket's commands. */
export interface JobRunner {
  /** Starts `command` unless a job with this id was ever started. A blocked command is a `PermanentError`. */
  startJob(id: string, command: string): Promise<void>;
  /**
   * The job once it is over, or as it stands after `waitMs`, with its output since `from`, or else all of it. An id that
   * was never started is a `PermanentError`.
   */
  awaitJob(id: string, waitMs: number, signal: AbortSignal, from?: OutputMark): Promise<Job>;
  /** Ends the job, and the processes that it has left behind. */
  killJob(id: string): Promise<void>;
}
