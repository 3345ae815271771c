import { z } from 'zod';
import { evaluateAgain } from '../../agent/eval/again.js';
import { explain } from '../../agent/eval/explain.js';
import { Decision } from '../../domain/eval/decision.js';
import { Explanation } from '../../domain/eval/explanation.js';
import { told } from '../deadline.js';
import { ById, conflict, notFound, paged, Paging, route } from '../route.js';
import { DecisionList, Done } from '../shapes.js';

export const decisionRoutes = [
  route({
    method: 'GET',
    path: 'decisions',
    summary: 'Decisions, newest first.',
    query: Paging.extend({
      thread: z.string().optional(),
      decision: Decision.shape.decision.optional(),
      wouldAccept: z.stringbool().optional().describe('`true` for what `observe` would have accepted.'),
    }),
    reply: DecisionList,
    async handle({ services: { store } }, { query }) {
      const { rows, next } = await paged(
        query,
        (page) => store.decisions.list(page, query),
        ({ id }) => id,
      );
      return { decisions: rows, next };
    },
  }),
  route({
    method: 'POST',
    path: 'decisions/:id/evaluate',
    summary: 'Evaluates an `unavailable` Decision’s messages again, once. Any other gets 409.',
    params: ById,
    reply: Done,
    async handle({ services: { store }, control }, { params: { id } }) {
      const found = (await store.decisions.get(id)) ?? notFound(`Decision ${id}`);
      if (found.decision !== 'unavailable') conflict('Only an unavailable Eval can be evaluated again.');
      if (found.evaluatedAgain) conflict('This Eval has been evaluated again already. See its newer Decision.');
      await store.transaction((inside) => evaluateAgain(inside, found));
      await told(control.news());
      return { ok: true as const };
    },
  }),
  route({
    method: 'POST',
    path: 'eval',
    summary: 'Explains why a message did or did not start work. It starts and posts nothing.',
    body: z.object({
      url: z.string().trim().min(1).max(2000).describe('The link to an issue or a comment.'),
      askModel: z.boolean().default(false).describe('Also ask the router model, which costs tokens.'),
    }),
    reply: Explanation,
    handle: ({ services }, { body }) => explain(services, body.url, { askModel: body.askModel }),
  }),
];
