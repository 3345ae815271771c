export interface FilePatch {
  name: string;
  lines: { kind: 'added' | 'removed' | 'same' | 'aside'; text: string }[];
}

const KINDS: Partial<Record<string, FilePatch['lines'][number]['kind']>> = {
  '+': 'added',
  '-': 'removed',
  ' ': 'same',
};

/** A git patch, file by file. It may have been cut anywhere, so no hunk's line count is relied on. */
export function splitPatch(patch: string): FilePatch[] {
  const parts = patch.split(/(?<=\n)(?=diff --git )/).filter((part) => part.trim());
  return parts.map((part) => {
    const lines = part.replace(/\n$/, '').split('\n');
    const name = /^diff --git "?a\/.* "?b\/(.*?)"?$/.exec(lines[0] ?? '')?.[1];
    const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
    const body = name === undefined ? lines : lines.slice(Math.max(firstHunk, 1));
    return { name: name ?? '', lines: body.map((text) => ({ kind: KINDS[text.charAt(0)] ?? 'aside', text })) };
  });
}
