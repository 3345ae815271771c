import MiniSearch from 'minisearch';
import { clip } from '../text/excerpt.js';
import { formatBullet, type Lesson } from './lesson.js';
import { splitWords } from './words.js';

type Ranked = Pick<Lesson, 'id' | 'text'>;

/** A longer subject is judged by its two ends. */
const SUBJECT_CHARACTERS = 20_000;

/** Words that say nothing of a subject, however rare they are among a team's lessons. */
const FILLER = new Set(
  'a all an and any are as at be but by can do for from has have i if in is it not of on or our please should so that the their this to was we when with you'.split(
    ' ',
  ),
);

/** The bytes of a briefing that lessons may take. At about four to a token in any script, that is 5% of the context. */
export function lessonBudgetBytes(contextTokens: number): number {
  return Math.min(12_000, Math.floor(contextTokens / 5));
}

/** Just enough stemming for `dates` and `dated` to match `date`, or `formatting` to match `format`. */
function stem(word: string): string {
  return word
    .replace(/(?<=..)ie[sd]$/, 'y')
    .replace(/(?<=...)(ings?|e[sd]?|s)$/, '')
    .replace(/(?<=..)(.)\1$/, '$1');
}

/** Stems, also of the parts of `formatDate`; and where a script has no spaces, each pair of characters. */
function extractTerms(text: string): string[] {
  const words = splitWords(text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2'));
  const terms = words.flatMap(({ form, half, end }, index) => {
    if (!half) return FILLER.has(form) ? [] : stem(form);
    const next = words[index + 1];
    return next?.half && next.start === end ? form + next.form : [];
  });
  return [...new Set(terms)];
}

/** By BM25, with each term counted once: rare terms weigh most, and a long lesson gains nothing by its length. */
function rankLessons<Item extends Ranked>(lessons: Item[], subject: string): Item[] {
  const index = new MiniSearch<Ranked>({ fields: ['text'], tokenize: extractTerms });
  index.addAll(lessons);
  const found = index.search(clip(subject, SUBJECT_CHARACTERS), { bm25: { k: 1.2, b: 0.75, d: 0 } });
  // MiniSearch multiplies by the number of terms found, which would let many common words outweigh a rare one.
  const scores = new Map(found.map(({ id, score, queryTerms }) => [id, score / queryTerms.length]));
  return lessons.toSorted((a, b) => (scores.get(b.id) ?? 0) - (scores.get(a.id) ?? 0) || b.id - a.id);
}

/** The lessons whose list fits in `bytes`: the most relevant to `subject` first, and among equals the newest. */
export function selectLessons<Item extends Ranked>(lessons: Item[], subject: string, bytes: number): Item[] {
  let left = bytes;
  return rankLessons(lessons, subject).filter((lesson) => {
    const size = Buffer.byteLength(formatBullet(lesson));
    if (size > left) return false;
    left -= size;
    return true;
  });
}
