import { APOSTROPHES, fold, literal, type Term } from './query.ts';

/** Where the characters lie whose folded form does not lead back to them by `toUpperCase`: ß, ſ, İ, ς, ﬁ, the Kelvin sign. */
const IRREGULAR_RANGES = [
  [0xb5, 0x1f3],
  [0x345, 0x3f5],
  [0x958, 0x95f],
  [0x9dc, 0x9df],
  [0xa33, 0xa5e],
  [0x1e96, 0x1e9e],
  [0x1f71, 0x1fff],
  [0x2126, 0x212b],
  [0xf900, 0xfb4e],
] as const;
/** The rest of a long word adds nothing to the sieve. */
const MOST_CHARACTERS = 24;
const ANY_BEYOND_ASCII = '(?:[\\xc2-\\xf4][\\x80-\\xbf]{1,3}|\\\\u[\\da-f]{4})';

let irregular: { character: string; folded: string }[] | undefined;

function irregulars() {
  const characters = IRREGULAR_RANGES.flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, at) => String.fromCharCode(first + at)),
  );
  // One call for all of them, since this is part of every search's start.
  const folded = fold(characters.join('\n')).split('\n');
  return characters.map((character, at) => ({ character, folded: folded[at] ?? '' }));
}

/** One character in a JSON string, read as Latin-1: its UTF-8 bytes, or an escape. */
function encoded(character: string): string {
  const units = character.split('').map((unit) => `\\\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const bytes = literal(Buffer.from(JSON.stringify(character).slice(1, -1)).toString('latin1'));
  return `${character === '/' ? '\\\\?/' : bytes}|${units.join('')}`;
}

const sequence = (text: string) => Array.from(text, (character) => `(?:${encoded(character)})`).join('');

/** A character whole, decomposed, or with one of its marks apart. */
function spellingsOf(character: string): string[] {
  const [base = '', ...marks] = character.normalize('NFD');
  const partial = marks.map((mark, at) => (base + marks.toSpliced(at, 1).join('')).normalize() + mark);
  return [character, base + marks.join(''), ...partial];
}

const isMark = (character = '') => character > '\u02ff' && /\p{M}/u.test(character);

function characterPattern(character: string, previous: string | undefined, next: string | undefined): string {
  // Several marks on one letter can be stored in any order, and any of them can be composed with it.
  const base = character.normalize('NFD').charAt(0);
  if (base !== character.charAt(0) && isMark(next))
    return `(?:${encoded(base)}|${ANY_BEYOND_ASCII})${ANY_BEYOND_ASCII}{0,3}`;
  irregular ??= irregulars();
  const sources = irregular.filter(({ folded }) => folded.includes(character));
  const forms = [
    character,
    character.toUpperCase(),
    ...(APOSTROPHES.includes(character) ? APOSTROPHES : []),
    ...sources.flatMap((source) => [source.character, source.character.toLowerCase()]),
  ];
  const spellings = [...new Set(forms.flatMap(spellingsOf))].map((form) =>
    form.length > 1 ? sequence(form) : encoded(form),
  );
  // The ß that stood for the s before stands for this one too.
  const isOptional = previous && sources.some(({ folded }) => folded.includes(previous + character));
  return `(?:${[...spellings, ...(isMark(character) ? [ANY_BEYOND_ASCII] : [])].join('|')})${isOptional ? '?' : ''}`;
}

/**
 * A sieve for JSON that is read as Latin-1 and not parsed. It passes every text that holds the term, in any case,
 * normal form and escaping, and a few that do not.
 */
export function bytePattern({ words }: Term): RegExp {
  const longest = words.reduce((best, word) => (word.length > best.length ? word : best));
  const characters = [...longest];
  return new RegExp(
    characters
      .slice(0, MOST_CHARACTERS)
      .map((character, at) => characterPattern(character, characters[at - 1], characters[at + 1]))
      .join(''),
    'i',
  );
}
