import { isSlugCut, slugWords } from '../../session/record/ids.ts';
import { fromBytes } from '../../session/text/bytes.ts';
import type { Copy } from './finder.ts';
import type { Needle } from './secrets.ts';

/** One that cdce made from a title. The client's own are random words, and name its plan files. */
const DERIVED_SLUG = /"slug": ?"([a-z\d-]{1,40})-[\da-f]{8}"/g;
/** A slug has to give away this many characters that are the secret's own. */
const TELLING = 4;

const slugged = (bytes: string) => slugWords(fromBytes(bytes)).join('-');

/** Finds secrets in slugs, where they stand in lower case, with dashes, and perhaps cut short. */
export class Slugs {
  readonly #spellings: { needle: Needle; words: string; least: number }[];
  readonly #held = new Map<string, Needle | undefined>();

  constructor(needles: readonly Needle[]) {
    this.#spellings = needles
      .filter(({ value, wide, fits }) => !wide && (!fits || /\d/.test(value)))
      .map((needle) => {
        return { needle, words: slugged(needle.value), least: Math.min(needle.open, needle.value.length) + TELLING };
      })
      .filter(({ words, least }) => words.length >= least);
  }

  #needleIn(stem: string): Needle | undefined {
    const endings = isSlugCut(stem) ? stem.split('-').map((_, at, words) => words.slice(at).join('-')) : [];
    return this.#spellings.find(
      ({ words, least }) => stem.includes(words) || endings.some((end) => end.length >= least && words.startsWith(end)),
    )?.needle;
  }

  /** The words of each slug that holds a secret. */
  copiesIn(text: string): Copy[] {
    const copies: Copy[] = [];
    for (const { 0: field, 1: stem = '', index } of text.matchAll(DERIVED_SLUG)) {
      // A slice would keep the whole line alive.
      if (!this.#held.has(stem)) this.#held.set([...stem].join(''), this.#needleIn(stem));
      const [needle, start] = [this.#held.get(stem), index + field.lastIndexOf('"', field.length - 2) + 1];
      if (needle && stem !== ERASED_SLUG) copies.push({ needle, start, end: start + stem.length, isSlug: true });
    }
    return copies;
  }
}

/** A slug is part of a file's name. */
export const ERASED_SLUG = 'secret-erased';
