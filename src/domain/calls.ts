import type { ToolCall } from './transcript.js';

/** OpenAI refuses an id of more than 40 characters. */
const ID_STEM = 32;

function argumentsOf(text: string): Pick<ToolCall, 'arguments' | 'malformed'> {
  if (!text.trim()) return { arguments: '{}' };
  try {
    let mended = false;
    const value: unknown = JSON.parse(text, (_, part: unknown) => {
      if (typeof part !== 'string' || part.isWellFormed()) return part;
      mended = true;
      return part.toWellFormed();
    });
    if (value && typeof value === 'object' && !Array.isArray(value)) {
      return { arguments: mended ? JSON.stringify(value) : text };
    }
  } catch {
    // Cut off, most often. The model is told so in the call's result.
  }
  return { arguments: '{}', malformed: true };
}

/** A model's calls as a strict provider takes them back: a plain name, an object of arguments, an id of their own. */
export function soundCalls(calls: ToolCall[], usedIds: ReadonlySet<string> = new Set()): ToolCall[] {
  const taken = new Set(['']);
  return calls.map((call) => {
    let { id } = call;
    for (let count = usedIds.size + 1; taken.has(id) || usedIds.has(id); count++) {
      id = `${call.id.slice(0, ID_STEM) || 'call'}_${count}`;
    }
    taken.add(id);
    return { id, name: call.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed', ...argumentsOf(call.arguments) };
  });
}
