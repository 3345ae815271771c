import { z } from 'zod';
import { Instructions } from '../../domain/executor/instructions.js';
import { jsonSchema } from '../openapi.js';
import { notFound, paged, Paging, Revision, route, stale, type Backend } from '../route.js';
import { Prompts, PromptVersions } from '../shapes.js';

async function save({ services }: Backend, config: Instructions, base: number): Promise<Prompts> {
  return { config, revision: (await services.store.instructions.save(config, base)) ?? stale() };
}

export const promptRoutes = [
  route({
    method: 'GET',
    path: 'prompts',
    summary: 'The team’s sections and skills.',
    reply: Prompts,
    async handle({ services }) {
      const { config, revision } = await services.store.instructions.latest();
      return { config, revision };
    },
  }),
  route({
    method: 'GET',
    path: 'prompts/schema',
    summary: 'The JSON Schema of `config`.',
    reply: z.unknown(),
    handle: async () => jsonSchema(Instructions, 'output'),
  }),
  route({
    method: 'PUT',
    path: 'prompts',
    summary: 'Saves a new version, in force at each Executor’s next step. A stale revision gets 409.',
    body: z.object({ config: Instructions, baseRevision: Revision }),
    reply: Prompts,
    handle: (backend, { body }) => save(backend, body.config, body.baseRevision),
  }),
  route({
    method: 'GET',
    path: 'prompts/versions',
    summary: 'Every version, newest first. Revision 0 holds the defaults.',
    query: Paging.extend({ limit: Paging.shape.limit.unwrap().default(20) }),
    reply: PromptVersions,
    async handle({ services: { store } }, { query }) {
      const { rows, next } = await paged(
        query,
        (page) => store.instructions.versions(page),
        ({ revision }) => revision,
      );
      return { versions: rows, next };
    },
  }),
  route({
    method: 'POST',
    path: 'prompts/restore',
    summary: 'Saves an earlier version again, as the newest.',
    body: z.object({ revision: Revision.max(2 ** 31 - 2), baseRevision: Revision }),
    reply: Prompts,
    async handle(backend, { body: { revision, baseRevision } }) {
      const [version] = await backend.services.store.instructions.versions({ before: revision + 1, limit: 1 });
      if (version?.revision !== revision) notFound(`revision ${revision}`);
      return save(backend, version.config, baseRevision);
    },
  }),
];
