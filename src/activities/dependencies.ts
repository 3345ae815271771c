import type { Executor } from '../agent/executor/executor.js';
import type { Parts } from '../agent/parts.js';
import type { Control } from '../domain/control.js';
import type { LongWork } from './long-work.js';

export interface Dependencies {
  parts: Parts;
  executor: Executor;
  control: Control;
  longWork: LongWork;
  /** That of this build's workflow code. */
  taskQueue: string;
}
