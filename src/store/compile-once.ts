import { isDeepStrictEqual } from 'node:util';
import type { Compilable, CompiledQuery, Kysely } from 'kysely';
import { removeNul } from './without-nul.js';

/**
 * For a query that every step makes, and that takes longer to build than to run. The query's values must be the
 * arguments of `build`, in their order.
 */
export function compileOnce<Values extends (string | number)[], Row>(
  db: Pick<Kysely<unknown>, 'executeQuery'>,
  build: (...values: Values) => Compilable<Row>,
): (...values: Values) => Promise<Row[]> {
  let compiled: CompiledQuery<Row> | undefined;
  return async (...values) => {
    const parameters = values.map(removeNul);
    if (!compiled) {
      const query = build(...values).compile();
      if (!isDeepStrictEqual(query.parameters, parameters)) throw new Error(`Other values are in: ${query.sql}`);
      compiled = query;
    }
    return (await db.executeQuery<Row>({ ...compiled, parameters })).rows;
  };
}
