import type { Client } from '@temporalio/client';
import type { Executor } from '../agent/executor/executor.js';
import type { Parts } from '../agent/parts.js';
import type { Control } from '../domain/control.js';

export interface Dependencies {
  parts: Parts;
  executor: Executor;
  control: Control;
  client: Client;
}
