/** With the note between the two ends and the product's own notes after them, output stays under 50,000 characters. */
export const OUTPUT_END_BYTES = 23_000;

/** What a command wrote: all of it in `start`, or else its two ends. */
export interface OutputEnds {
  start: Uint8Array;
  end?: Uint8Array;
}

// Node's `stripVTControlCharacters` takes quadratic time on an escape followed by `;#;#…`, which any command can print.
// oxlint-disable-next-line no-control-regex
const TERMINAL_CODES = /\x1b(?:\[[0-9;:?]*[A-Za-z]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([A-Z0-9])/g;
// oxlint-disable-next-line no-control-regex
const CONTROLS = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]/g;

/** Output as text that every provider and database takes. `file` is where the Executor can read the rest. */
export function formatOutput({ start, end }: OutputEnds, file: string): string {
  if (!end) return decodeOutput(start);
  const note = `\n[… The middle of the output is left out. Read or search ${file} for it. …]\n`;
  return decodeOutput(start).replace(/\uFFFD$/, '') + note + decodeOutput(end).replace(/^\uFFFD{1,3}/, '');
}

/** Without colours, cursor moves, titles and links. */
export function stripTerminalCodes(text: string): string {
  return text.replace(TERMINAL_CODES, '');
}

function decodeOutput(bytes: Uint8Array): string {
  return stripTerminalCodes(new TextDecoder().decode(bytes)).replace(CONTROLS, '\uFFFD');
}
