/** Words that run the rest of their line as a command. */
const WRAPPERS = new Set(
  '! { if then elif else while until do time exec command builtin env sudo nohup nice setsid timeout xargs npx'.split(
    ' ',
  ),
);
const SHELLS = new Set(['sh', 'bash', 'dash', 'zsh']);
const HEREDOC = /<<-?\s*(['"]?)(\w+)\1/g;
/** `shell-quote` will not do here: it reads a line end as a space, and a comment as the rest of the script. */
const TOKEN =
  /#[^\n]*|\d*[<>]+&?\s*[^\s;&|()`]*|[;&|()`\n]|(?:'[^']*'|"(?:\\[\s\S]|[^"\\])*"|\\[\s\S]|[^\s;&|()`<>])+/g;
const QUOTED = /'([^']*)'|"((?:\\[\s\S]|[^"\\])*)"|\\([\s\S])/g;
const SUBSTITUTION = /\$\(([^)]*)\)?|`([^`]*)`/g;
/** Each nested script and each wrapper reads the rest of the text again, so these limits keep the time linear. */
const MAX = { scripts: 5, wrappers: 20 };

/**
 * The entry of `blocked` that `script` would run, if any. This keeps a well-meaning model off a command; it does not
 * see a command that another program starts, so only the sandbox is a security boundary.
 */
export function findBlockedCommand(script: string, blocked: string[]): string | undefined {
  if (blocked.length === 0) return undefined;
  const commands = parseCommands(script);
  return blocked.find((entry) => commands.some((words) => matchesEntry(words, entry.trim().split(/\s+/))));
}

/** The entries that block a whole program. In a list of words, `npm publish` would read as `npm` and `publish`. */
export function listBlockedPrograms(blocked: string[]): string[] {
  return blocked.filter((entry) => !/\s/.test(entry));
}

/** A here-document's lines are data. A `<<` whose word never comes again, as in `$((1<<n))`, begins none. */
function removeHeredocs(script: string): string {
  const lines = script.split('\n');
  const lastLineOf = new Map(lines.map((line, index) => [line.trimStart(), index]));
  let end: string | undefined;
  const kept = lines.filter((line, index) => {
    const isData = end !== undefined;
    if (!isData)
      end = Array.from(line.matchAll(HEREDOC), ([, , word = '']) => word).find(
        (word) => (lastLineOf.get(word) ?? 0) > index,
      );
    else if (line.trimStart() === end) end = undefined;
    return !isData;
  });
  return kept.join('\n');
}

function parseCommands(script: string, depth = 0): string[][] {
  if (depth > MAX.scripts) return [];
  const lines: string[][] = [[]];
  const nested: string[] = [];
  for (const token of removeHeredocs(script.replaceAll('\\\n', '')).match(TOKEN) ?? []) {
    if (/^[;&|()`\n]$/.test(token)) lines.push([]);
    else if (!/^(#|\d*[<>])/.test(token)) {
      const word = token.replace(QUOTED, (_, single?: string, double?: string, escaped?: string) => {
        for (const [, inner, ticked] of double?.matchAll(SUBSTITUTION) ?? []) nested.push(inner ?? ticked ?? '');
        return single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped ?? '';
      });
      lines.at(-1)?.push(word);
    }
  }
  return [
    ...lines.flatMap((line) => unwrapCommand(line, depth)),
    ...nested.flatMap((inner) => parseCommands(inner, depth + 1)),
  ];
}

/** The command, and each one that it is given to run. */
function unwrapCommand(line: string[], depth: number): string[][] {
  const commands: string[][] = [];
  for (const [index, word] of line.entries()) {
    if (/^(\w+=|-|\d+[smhd]?$)/.test(word)) continue;
    const [program, rest] = [programName(word), line.slice(index + 1)];
    commands.push([program, ...rest]);
    if (program === 'eval') return [...commands, ...parseCommands(rest.join(' '), depth + 1)];
    const flag = SHELLS.has(program) ? rest.findIndex((argument) => /^-[a-z]*c$/.test(argument)) : -1;
    if (flag >= 0) return [...commands, ...parseCommands(rest[flag + 1] ?? '', depth + 1)];
    if (commands.length > MAX.wrappers) break;
    // `command -v` only asks where a program is, and the word after an option may be that option's value.
    if (program === 'command' && /^-[vV]$/.test(rest[0] ?? '')) break;
    if (!WRAPPERS.has(program) && !line[index - 1]?.startsWith('-')) break;
  }
  return commands;
}

/** An entry's options may be anywhere in the command. Its subcommands must come first, apart from options and values. */
function matchesEntry([program, ...given]: string[], [name = '', ...wanted]: string[]): boolean {
  if (program !== programName(name)) return false;
  const isOption = (word = ''): boolean => word.startsWith('-');
  const subcommands = wanted.filter((word) => !isOption(word));
  for (const [index, word] of given.entries()) {
    if (word === subcommands[0]) subcommands.shift();
    else if (!isOption(word) && !isOption(given[index - 1])) break;
  }
  const has = (option: string): boolean => given.some((word) => word === option || word.startsWith(`${option}=`));
  return subcommands.length === 0 && wanted.filter(isOption).every(has);
}

function programName(word: string): string {
  return word.slice(word.lastIndexOf('/') + 1);
}
