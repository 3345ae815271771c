import { HTTPException } from 'hono/http-exception';
import { z } from 'zod';
import type { Services } from '../agent/services.js';
import type { Control } from '../ports/control.js';
import type { Health, SetupProblem } from '../domain/operations/health.js';

/** What every route is handed. */
export interface Backend {
  services: Services;
  control: Control;
  /** Checks the setup for real, and stores what it finds. */
  checkSetup: () => Promise<SetupProblem | null>;
  temporal: { uiUrl?: string; namespace: string; health(): Promise<Health> };
}

/** One definition gives a route's routing, its validation and its part of the OpenAPI document. */
export interface Route<Params = unknown, Query = unknown, Body = unknown, Reply = unknown> {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  path: string;
  summary: string;
  params?: z.ZodType<Params>;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  reply: z.ZodType<Reply>;
  handle(backend: Backend, request: { params: Params; query: Query; body: Body }): Promise<NoInfer<Reply>>;
}

export function route<Params, Query, Body, Reply>(definition: Route<Params, Query, Body, Reply>): Route {
  return definition;
}

/** PostgreSQL refuses to compare its integers with a larger number. */
export const Serial = z.coerce
  .number()
  .int()
  .min(0)
  .max(2 ** 31 - 1);
export const Revision = z.int32().min(0);
export const ById = z.object({ id: Serial });

export const Paging = z.object({
  before: Serial.optional().describe('The `next` of the page before.'),
  limit: z.coerce.number().int().min(1).max(500).default(100),
});

/** Reads one row more than the page holds, to learn whether another page follows. */
export async function paged<Row>(
  { before, limit }: z.infer<typeof Paging>,
  read: (page: z.infer<typeof Paging>) => Promise<Row[]>,
  idOf: (row: Row) => number,
): Promise<{ rows: Row[]; next: number | null }> {
  const rows = await read({ before, limit: limit + 1 });
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { rows: rows.slice(0, limit), next: last === undefined ? null : idOf(last) };
}

export function notFound(what: string): never {
  throw new HTTPException(404, { message: `There is no ${what}.` });
}

export function conflict(message: string): never {
  throw new HTTPException(409, { message });
}

export function stale(): never {
  conflict('Settings changed. Reload before saving.');
}
