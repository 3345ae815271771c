import { bash } from './bash.js';
import { delegate } from './delegate.js';
import { edit } from './edit.js';
import { follow } from './follow.js';
import { githubRead } from './github-read.js';
import { handBack } from './hand-back.js';
import { job } from './job.js';
import { note } from './note.js';
import { publish } from './publish.js';
import { read } from './read.js';
import { reply } from './reply.js';
import { report } from './report.js';
import { skill } from './skill.js';
import type { Tool } from './tool.js';
import { write } from './write.js';

/** The Executor's own tools, in the order in which it is shown them. */
export const TOOLS: Tool[] = [
  bash,
  job,
  read,
  write,
  edit,
  githubRead,
  skill,
  reply,
  publish,
  report,
  handBack,
  follow,
  note,
  delegate,
];
