import type { Dependencies } from './dependencies.js';
import { evalActivities, type EvalActivities } from './evals.js';
import { executorActivities, type ExecutorActivities } from './executor.js';
import { forgeActivities, type ForgeActivities } from './forge.js';
import { hostActivities, type HostActivities } from './hosts.js';
import { lessonActivities, type LessonActivities } from './lessons.js';
import { routingActivities, type RoutingActivities } from './routing.js';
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
  HostActivities;

export function createActivities(dependencies: Dependencies): Activities {
  return {
    ...sourceActivities(dependencies),
    ...routingActivities(dependencies),
    ...evalActivities(dependencies),
    ...ticketActivities(dependencies),
    ...executorActivities(dependencies),
    ...workspaceActivities(dependencies),
    ...lessonActivities(dependencies),
    ...forgeActivities(dependencies),
    ...hostActivities(dependencies),
  };
}
