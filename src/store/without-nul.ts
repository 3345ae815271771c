import type { Dialect } from 'kysely';

export const removeNul = (value: unknown): unknown => (typeof value === 'string' ? value.replaceAll('\0', '') : value);

/** PostgreSQL refuses a NUL in text, at every retry. JSON escapes its own, so this touches only titles and the like. */
export function withoutNul(dialect: Dialect): Dialect {
  const compiler = dialect.createQueryCompiler();
  dialect.createQueryCompiler = () => ({
    compileQuery(node, id) {
      const query = compiler.compileQuery(node, id);
      return { ...query, parameters: query.parameters.map(removeNul) };
    },
  });
  return dialect;
}
