import { z } from 'zod';
import { MAIN_TRANSCRIPT, REPORT_STATUSES } from '../../domain/executor/step.js';
import { planReportPost } from '../../domain/ticket/stage.js';
import { loadTicketMessage, refuseIfTooLong } from '../post.js';
import { defineTool } from './tool.js';

export const Report = z.object({
  status: z.enum(REPORT_STATUSES),
  summary: z.string().trim().min(1),
});

export const report = defineTool({
  name: 'report',
  description:
    'Say where the work stands. Any status but `progress` ends your turn. The summary is posted, except for `progress` and `waiting` (for a job or CI). `dropped`: not to be done.',
  parameters: Report,
  forSubagents: true,
  summarize: ({ status }) => status,
  async run({ status, summary }, { services, ticket, call }) {
    const asked = ticket.mandate.strength === 'explicit';
    const post =
      call.transcript === MAIN_TRANSCRIPT && status !== 'progress' && planReportPost(ticket.state, status, asked);
    if (post)
      refuseIfTooLong(services, await loadTicketMessage(services, ticket), summary + ' link'.repeat(post.links.length));
    return { text: 'Recorded.', effect: { kind: 'reported', status } };
  },
});
