import type { Executor } from '../agent/executor/executor.js';
import type { Services } from '../agent/services.js';
import type { Control } from '../ports/control.js';
import type { LongWork } from './long-work.js';

export interface Dependencies {
  services: Services;
  executor: Executor;
  control: Control;
  longWork: LongWork;
  /** That of this build's workflow code. */
  taskQueue: string;
}
