/** The router handles Triggers in independent lanes: one for each Source, and one for stops. */
import { sourceOf } from '../trigger/thread.js';
import { isMessage, type Trigger } from '../trigger/trigger.js';
import { isPlainStop } from './routing.js';

export const STOP_LANE = 'stops';

export function chooseLane(trigger: Trigger): string {
  return isMessage(trigger) && !trigger.handedBackBy && isPlainStop(trigger) ? STOP_LANE : sourceOf(trigger.thread);
}
