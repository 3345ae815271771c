import type { ToolCall } from './transcript.js';

/** Some providers refuse an id of more than 40 characters. */
const ID_STEM = 32;

function parse(text: string, reviver?: (key: string, part: unknown) => unknown): unknown {
  try {
    return JSON.parse(text, reviver);
  } catch {
    // Most often the JSON was cut off. The call's result tells the model so.
    return undefined;
  }
}

const isObject = (value: unknown) => typeof value === 'object' && value !== null && !Array.isArray(value);

export function isJsonObject(text: string): boolean {
  return isObject(parse(text));
}

function normalizeArguments(text: string): Pick<ToolCall, 'arguments' | 'malformed'> {
  if (!text.trim()) return { arguments: '{}' };
  let mended = false;
  const value = parse(text, (_, part) => {
    if (typeof part !== 'string' || part.isWellFormed()) return part;
    mended = true;
    return part.toWellFormed();
  });
  // Some servers encode the arguments twice.
  if (typeof value === 'string' && isJsonObject(value)) return normalizeArguments(value);
  if (!isObject(value)) return { arguments: '{}', malformed: true };
  return { arguments: mended ? JSON.stringify(value) : text };
}

/** Repairs a model's calls so that a strict provider accepts them: a plain name, an object of arguments, a unique id. */
export function normalizeCalls(calls: ToolCall[], usedIds: ReadonlySet<string> = new Set()): ToolCall[] {
  const taken = new Set(['']);
  return calls.map((call) => {
    let { id } = call;
    for (let count = usedIds.size + 1; taken.has(id) || usedIds.has(id); count++) {
      id = `${call.id.slice(0, ID_STEM) || 'call'}_${count}`;
    }
    taken.add(id);
    return {
      id,
      name: call.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed',
      ...normalizeArguments(call.arguments),
    };
  });
}
