const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const WORD = new RegExp(String.raw`([${UNSPACED}])|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+`, 'gu');

export interface Word {
  /** Without case or width. */
  form: string;
  start: number;
  end: number;
  /** One character of a script that has no spaces, such as Chinese: about half a word. */
  half: boolean;
}

export function splitWords(text: string): Word[] {
  return [...text.matchAll(WORD)].map(({ 0: word, 1: character, index }) => ({
    form: word.normalize('NFKC').toLowerCase(),
    start: index,
    end: index + word.length,
    half: character !== undefined,
  }));
}
