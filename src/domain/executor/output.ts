/** With the note between the two ends and the product's own notes after them, output stays under 50,000 characters. */
export const OUTPUT_END_BYTES = 23_000;

/** What a command wrote: all of it in `start`, or else its two ends. */
export interface OutputEnds {
  start: Uint8Array;
  end?: Uint8Array;
  /** The log file lacks a part of the middle too. */
  isShortened?: boolean;
}

/** A place in a job's output: how many bytes it had written by then, and how many notes the host had added. */
export interface OutputMark {
  bytes: number;
  notes: number;
}

export const OUTPUT_START: OutputMark = { bytes: 0, notes: 0 };

// Node's `stripVTControlCharacters` takes quadratic time on an escape followed by `;#;#…`, which any command can print.
// oxlint-disable-next-line no-control-regex
const TERMINAL_CODES = /\x1b(?:\[[0-9;:?]*[A-Za-z]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([A-Z0-9])/g;
// oxlint-disable-next-line no-control-regex
const CONTROLS = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]/g;

/** Output as text that every provider and database takes. `file` is where the Executor can read the rest. */
export function formatOutput({ start, end, isShortened }: OutputEnds, file: string): string {
  if (!end) return decodeOutput(start);
  const rest = isShortened
    ? `${file} has more, but not all. To keep all, send the output to a file`
    : `Read or search ${file} for it`;
  const note = `\n[… The middle of the output is left out. ${rest}. …]\n`;
  return decodeOutput(start).replace(/\uFFFD$/, '') + note + decodeOutput(end).replace(/^\uFFFD{1,3}/, '');
}

/** `bytes` without a last UTF-8 character whose other bytes have yet to be written. */
export function withoutOpenCharacter(bytes: Uint8Array): Uint8Array {
  const open = /([\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})$/;
  return bytes.subarray(0, bytes.length - (open.exec(String.fromCodePoint(...bytes.subarray(-3)))?.[0].length ?? 0));
}

/** Without colours, cursor moves, titles and links. */
export function stripTerminalCodes(text: string): string {
  return text.replace(TERMINAL_CODES, '');
}

function decodeOutput(bytes: Uint8Array): string {
  return stripTerminalCodes(new TextDecoder().decode(bytes)).replace(CONTROLS, '\uFFFD');
}
