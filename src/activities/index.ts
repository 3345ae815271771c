import { Serial } from '../domain/serial.js';
import type { Dependencies } from './dependencies.js';
import { evalActivities, type EvalActivities } from './eval.js';
import { executorActivities, type ExecutorActivities } from './executor.js';
import { forgeActivities, type ForgeActivities } from './forge.js';
import { hostActivities, type HostActivities } from './hosts.js';
import { lessonActivities, type LessonActivities } from './lessons.js';
import { retentionActivities, type RetentionActivities } from './retention.js';
import { routingActivities, type RoutingActivities } from './routing.js';
import { slotActivities, type SlotActivities } from './slots.js';
import { sourceActivities, type SourceActivities } from './sources.js';
import { ticketActivities, type TicketActivities } from './tickets.js';
import { workspaceActivities, type WorkspaceActivities } from './workspace.js';

export type Activities = SourceActivities &
  RoutingActivities &
  EvalActivities &
  TicketActivities &
  ExecutorActivities &
  WorkspaceActivities &
  LessonActivities &
  ForgeActivities &
  RetentionActivities &
  HostActivities &
  SlotActivities;

export function createActivities(dependencies: Dependencies): Activities {
  // Keeps the making and the removal of one Ticket's directory apart.
  const directories = new Serial();
  return {
    ...sourceActivities(dependencies),
    ...routingActivities(dependencies),
    ...evalActivities(dependencies),
    ...ticketActivities(dependencies),
    ...executorActivities(dependencies),
    ...lessonActivities(dependencies),
    ...workspaceActivities(dependencies, directories),
    ...retentionActivities(dependencies, directories),
    ...forgeActivities(dependencies),
    ...hostActivities(dependencies),
    ...slotActivities(dependencies),
  };
}
