import type { z } from 'zod';

/** The value in a text from outside, or nothing if that is not JSON of this shape. */
export function parseJson<Value>(schema: z.ZodType<Value>, text: string): Value | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
