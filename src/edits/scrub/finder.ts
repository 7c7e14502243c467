import { addTo } from '../../session/groups.ts';
import { mayHide } from '../../session/secrets/rules.ts';
import type { Span } from '../../session/text/spans.ts';
import { type Needle, SHORTEST_PIECE } from './secrets.ts';
import { Slugs } from './slugs.ts';

export interface Copy extends Span {
  needle: Needle;
  isSlug?: boolean;
}

const GRAM = 8;
/** Every piece that counts holds a whole gram that starts at a multiple of this. */
const STRIDE = SHORTEST_PIECE - GRAM + 1;
const TABLE_BITS = 20;
/** A piece has to give away this many characters that are the secret's own. */
const TELLING = 8;
const CONTEXT = 48;
/** What a client or cdce puts where it cuts a text. */
const CUT_AFTER = /^(?:\xe2\x80\xa6| ?\[\xe2\x80\xa6|\.\.\.|\n\n\[\xe2|\n\.\.\.)/;
const CUT_BEFORE = /(?:\xe2\x80\xa6[ \]]?|\.\.\.)\n{0,2}$/;

function hashAt(text: string, at: number): number {
  let hash = 0;
  for (let step = 0; step < GRAM; step += 2)
    hash = Math.imul(hash ^ text.charCodeAt(at + step) ^ (text.charCodeAt(at + step + 1) << 8), 0x9e3779b1);
  return hash >>> (32 - TABLE_BITS);
}

const around = (text: string, { start, end }: Span) =>
  [text.slice(Math.max(0, start - CONTEXT), start), text.slice(end, end + CONTEXT)] as const;

/** Whether a stretch of the text, which matches the needle from `offset` on, is the secret or enough of it. */
function counts(text: string, copy: Copy, offset: number): boolean {
  const { value, open, shortest, fits } = copy.needle;
  const length = copy.end - copy.start;
  if (length === value.length) return fits?.(...around(text, copy)) ?? true;
  if (copy.needle.wide || length < SHORTEST_PIECE || offset + length - Math.max(open, offset) < TELLING) return false;
  if (length >= shortest && new Set(text.slice(copy.start, copy.end)).size >= TELLING) return true;
  const [before, after] = around(text, copy);
  if (offset + length === value.length) return CUT_BEFORE.test(before);
  return !offset && (CUT_AFTER.test(after) || (length * 2 >= value.length && /^"[,}]/.test(after)));
}

const escaped = (value: string) =>
  value.replace(/\W/g, (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`);

/** Finds copies and pieces of any number of needles, in a time that does not grow with that number. */
export class Finder {
  readonly #table = new Uint8Array(2 ** TABLE_BITS);
  readonly #grams = new Map<number, { needle: Needle; offset: number }[]>();
  readonly #short: ReadonlyMap<string, Needle>;
  readonly #shortPattern: RegExp | undefined;
  /** Some needle has a character that JSON writes, or may write, as an escape. */
  readonly #isEscaped: boolean;
  readonly slugs: Slugs;
  readonly hasWide: boolean;

  constructor(needles: readonly Needle[]) {
    this.slugs = new Slugs(needles);
    this.hasWide = needles.some(({ wide }) => wide);
    this.#short = new Map(needles.flatMap((one) => (one.value.length < SHORTEST_PIECE ? [[one.value, one]] : [])));
    const values = [...this.#short.keys()].sort((a, b) => b.length - a.length);
    this.#shortPattern = values.length ? new RegExp(values.map(escaped).join('|'), 'g') : undefined;
    this.#isEscaped = needles.some(({ value }) => /[^ -~]|["\\]/.test(value));
    // The rules may take a key that was cut short for another. The longer comes first, and so gets the credit.
    const long = needles.filter(({ value }) => value.length >= SHORTEST_PIECE);
    for (const needle of long.sort((a, b) => b.value.length - a.value.length)) {
      const last = needle.value.length - GRAM;
      for (let offset = Math.max(0, Math.min(needle.open, last + 1) - STRIDE); offset <= last; offset++) {
        const hash = hashAt(needle.value, offset);
        this.#table[hash] = 1;
        addTo(this.#grams, hash, { needle, offset });
      }
    }
  }

  /** False only where no layer of the text holds a copy. */
  mayHold = (text: string): boolean =>
    mayHide(text) ||
    (this.#isEscaped && text.includes('\\')) ||
    (this.#shortPattern && text.search(this.#shortPattern) >= 0) ||
    this.#long(text, true).length > 0 ||
    this.slugs.copiesIn(text).length > 0;

  copiesIn = (text: string): Copy[] => {
    const copies = this.#long(text, false);
    const search = this.#shortPattern;
    for (let match = search?.exec(text); search && match; match = search.exec(text)) {
      const { 0: value, index } = match;
      const copy = { needle: this.#short.get(value) as Needle, start: index, end: index + value.length };
      if (counts(text, copy, 0)) copies.push(copy);
      // The other byte order may match one byte on.
      if (copy.needle.wide) search.lastIndex = index + 1;
    }
    return copies;
  };

  /** With `isRough`, the first stretch that is long enough, whatever stands around it. */
  #long(text: string, isRough: boolean): Copy[] {
    const copies: Copy[] = [];
    const table = this.#table;
    /** For each needle and alignment, where its last stretch ended. */
    const reached = new Map<Needle, { shift: number; end: number }>();
    for (let at = 0, stop = this.#grams.size ? text.length - GRAM : -1; at <= stop; at += STRIDE) {
      const hash = hashAt(text, at);
      if (!table[hash]) continue;
      for (const { needle, offset } of this.#grams.get(hash) ?? []) {
        const [shift, { value }, last] = [at - offset, needle, reached.get(needle)];
        if (last && at + GRAM <= last.end && (last.shift === shift || last.end - last.shift === value.length)) continue;
        let [start, end] = [at, at];
        while (end < text.length && text.charCodeAt(end) === value.charCodeAt(end - shift)) end++;
        if (end - at < GRAM) continue;
        while (start > 0 && text.charCodeAt(start - 1) === value.charCodeAt(start - 1 - shift)) start--;
        const copy = { needle, start, end };
        if (isRough && end - start >= SHORTEST_PIECE) return [copy];
        if (isRough || !counts(text, copy, start - shift)) continue;
        reached.set(needle, { shift, end });
        copies.push(copy);
      }
    }
    return copies;
  }
}
