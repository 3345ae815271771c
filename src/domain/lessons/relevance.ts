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
function extractTerms(text: string): Set<string> {
  const words = splitWords(text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2'));
  const terms = words.flatMap(({ form, half, end }, index) => {
    if (!half) return FILLER.has(form) ? [] : stem(form);
    const next = words[index + 1];
    return next?.half && next.start === end ? form + next.form : [];
  });
  return new Set(terms);
}

/** BM25 with each term counted once: rare terms weigh most, and a long lesson gains nothing by its length. */
function rankLessons<Item extends Ranked>(lessons: Item[], subject: string): Item[] {
  const wanted = extractTerms(clip(subject, SUBJECT_CHARACTERS));
  const entries = lessons.map((lesson) => ({ lesson, terms: [...extractTerms(lesson.text)] }));
  const allTerms = entries.flatMap(({ terms }) => terms);
  const counts = new Map<string, number>();
  for (const term of allTerms) counts.set(term, (counts.get(term) ?? 0) + 1);
  const rarity = (term: string) => (wanted.has(term) ? Math.log((lessons.length + 1) / (counts.get(term) ?? 1)) : 0);
  const usualLength = allTerms.length / lessons.length || 1;
  const scoreTerms = (terms: string[]) =>
    terms.reduce((sum, term) => sum + rarity(term), 0) / (1.3 + (0.9 * terms.length) / usualLength);
  return entries
    .map(({ lesson, terms }) => ({ lesson, score: scoreTerms(terms) }))
    .sort((a, b) => b.score - a.score || b.lesson.id - a.lesson.id)
    .map(({ lesson }) => lesson);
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
