/** Dashes, quotes, arrows and emoji have no case and one spelling. */
const HAS_VARIANTS = /[\x80-\u200f\u2030-\u218f\u219a-\u24ff\u2800-\ud83b\ue000-\ufdff\uff00-\uffff]/;

/** One form for all the cases and Unicode spellings of a text. By way of the capitals, ß meets ss. */
export const fold = (text: string) => (HAS_VARIANTS.test(text) ? foldAnyScript(text) : text.toLowerCase());

const foldAnyScript = (text: string) =>
  text
    .normalize()
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .replaceAll('ς', 'σ')
    .replaceAll('i\u0307', 'i')
    .normalize();

export const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Keyboards and models write one for the other. */
export const APOSTROPHES = "'’‘ʼ";
const APOSTROPHE = new RegExp(`[${APOSTROPHES}]`, 'g');
/** White space, with the Markdown that ends or starts emphasis or code. */
const BETWEEN_WORDS = '[*_~`]{0,4}\\s+[*_~`]{0,4}';

/** A word, or a phrase. */
export interface Term {
  /** Folded. */
  words: string[];
  /** Finds it in folded text. */
  pattern: RegExp;
}

function termOf(phrase: string): Term[] {
  const words = fold(phrase).split(/\s+/).filter(Boolean);
  const source = words.map(literal).join(BETWEEN_WORDS).replace(APOSTROPHE, APOSTROPHE.source);
  return words.length ? [{ words, pattern: new RegExp(source, 'g') }] : [];
}

const PHRASE_OR_WORD = /["“]([^"”]*)(?:["”](?=\s|$)|$)|\S+/g;

/** In a string, quotes make a phrase. In a list, as a shell passes it, each item is one already. */
export function termsOf(given: string | readonly string[]): Term[] {
  if (typeof given !== 'string')
    return given.flatMap((item) => (/(^|\s)["“]/.test(item) ? termsOf(item) : termOf(item)));
  return [...given.matchAll(PHRASE_OR_WORD)].flatMap(([word, phrase]) => termOf(phrase ?? word));
}

export const isIn = ({ pattern }: Term, folded: string) => folded.search(pattern) >= 0;

/** Whether a text holds every term. */
export function holdsAll(text: string, terms: readonly Term[]): boolean {
  const folded = fold(text);
  return terms.every((term) => isIn(term, folded));
}
