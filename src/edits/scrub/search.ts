import { lineChunks } from '../../session/file/scan.ts';
import { CHUNK_BYTES, type Range, readRange } from '../../session/file/source.ts';
import { underEscapes } from '../../session/secrets/escapes.ts';
import { LONGEST_SECRET } from '../../session/secrets/private-keys.ts';
import { mayHoldSecret, type Sighting, secretsIn } from '../../session/secrets/rules.ts';
import type { Patch } from '../../session/text/spans.ts';
import { merged, type Span } from '../../session/text/spans.ts';
import type { Copy, Finder } from './finder.ts';
import { type Place, placerFor } from './places.ts';
import { asUtf16 } from './secrets.ts';
import { ERASED_SLUG } from './slugs.ts';

/** Stored in sessions, where a later scrub has to know it: never change it. */
export const PLACEHOLDER = '[secret erased]';
const PLACEHOLDERS = /\[secret erased\]/g;
const LEAD_BYTES = 256;
/** So many backslashes are one under all the layers that are read. */
const ESCAPED_SLASH = 16;

/** `records`: JSON, one record a line, whose structure has to stay. `text`: anything else. */
export type Format = 'records' | 'text';

/** A line of records, or a block of a long one or of text, one byte a character. What starts outside `own` is its neighbour's. */
interface Stretch {
  text: string;
  position: number;
  own: Span;
  /** The line of records that it is of. */
  line?: { text: string; position: number };
}

/** The blocks of a range, each with enough around it to hold whole what starts in it. */
function* blocksOf({ start, end }: Span): Generator<Span & { from: number }> {
  for (let from = start; from < end; from += CHUNK_BYTES)
    yield { from, start: Math.max(start, from - LEAD_BYTES), end: Math.min(end, from + CHUNK_BYTES + LONGEST_SECRET) };
}

/** A long line is searched block by block, so that its escapes and its hits are never all in memory. */
function* stretchesOfLine(text: string, position: number): Generator<Stretch> {
  const line = { text, position };
  for (const block of blocksOf({ start: 0, end: text.length })) {
    let slashes = 0;
    while (text.charCodeAt(block.start - 1 - slashes) === 0x5c) slashes++;
    const start = block.start - (slashes % ESCAPED_SLASH);
    const own = { start: block.from - start, end: block.from - start + CHUNK_BYTES };
    yield { text: text.slice(start, block.end), position: position + start, own, line };
  }
}

function* stretchesOf(range: Range, format: Format, mayHold: (text: string) => boolean): Generator<Stretch> {
  if (format === 'text') {
    for (const { from, start, end } of blocksOf(range)) {
      const text = readRange({ ...range, start, end }).toString('latin1');
      if (mayHold(text)) yield { text, position: start, own: { start: from - start, end: from - start + CHUNK_BYTES } };
    }
    return;
  }
  for (const [bytes, position] of lineChunks(range)) {
    const chunk = bytes.toString('latin1');
    if (!mayHold(chunk)) continue;
    for (let start = 0, end = 0; start < chunk.length; start = end) {
      end = chunk.indexOf('\n', start) + 1 || chunk.length;
      const text = chunk.slice(start, end);
      if (mayHold(text)) yield* stretchesOfLine(text, position + start);
    }
  }
}

const isOwn = ({ own }: Stretch, { start }: Span) => start >= own.start && start < own.end;

/** What the rules find, in the lines that `isWanted`. */
export function* sightingsIn(range: Range, format: Format, isWanted = (_: string) => true): Generator<Sighting> {
  for (const stretch of stretchesOf(range, format, mayHoldSecret)) {
    if (!isWanted((stretch.line ?? stretch).text)) continue;
    const all = underEscapes(stretch.text, secretsIn, format === 'records');
    // Where two rules see one secret, the first says more about it.
    const found = all.toSorted((a, b) => a.start - b.start || b.end - a.end);
    let reached = 0;
    for (const one of found) {
      // A key's later lines are known only from its head.
      if (one.end > reached && (one.key || isOwn(stretch, one))) yield one;
      reached = Math.max(reached, one.end);
    }
  }
}

export interface Hit extends Patch, Copy {
  /** It is part of the format, and stays. */
  isKept: boolean;
  /** The uuid of its line, by which a fork is known. */
  uuid: string | undefined;
}

/** Two keys of one object must not become the same, and a number's place takes a string. */
function placeholderFor({ needle, isSlug }: Copy, place: Place, nth: number, original: string): string {
  if (isSlug) return ERASED_SLUG;
  if (needle.wide) return asUtf16(PLACEHOLDER, needle.wide);
  const text =
    place === 'number' ? `"${PLACEHOLDER}"` : place === 'key' && nth ? `${PLACEHOLDER} ${nth + 1}` : PLACEHOLDER;
  return original.includes('\0') ? [...text].join('\0') : text;
}

function outsidePlaceholders(text: string, copies: Copy[]): Copy[] {
  if (!copies.length || !text.includes(PLACEHOLDER)) return copies;
  return copies.filter(({ start, end }) => {
    const near = text.slice(Math.max(0, end - PLACEHOLDER.length), start + PLACEHOLDER.length);
    return near.search(PLACEHOLDERS) < 0;
  });
}

/** In a run of one script, a text also matches one byte off in the other byte order. Letters start at even places. */
function wideCopiesIn({ text, position }: Stretch, finder: Finder): Copy[] {
  const copies = finder.copiesIn(text).filter(({ needle }) => needle.wide);
  const starts = new Set(copies.map(({ start }) => start));
  return copies.filter(
    ({ start }) => (position + start) % 2 === 0 || !(starts.has(start - 1) || starts.has(start + 1)),
  );
}

function copiesIn(stretch: Stretch, finder: Finder): Copy[] {
  const { text, line } = stretch;
  const find = (layer: string) =>
    outsidePlaceholders(layer, finder.copiesIn(layer)).filter(({ needle }) => !needle.wide);
  const slugs = line ? finder.slugs.copiesIn(text) : [];
  const isOutsideSlugs = ({ start }: Copy) => !slugs.some((slug) => start >= slug.start && start < slug.end);
  const copies = [
    ...slugs,
    ...(finder.hasWide ? wideCopiesIn(stretch, finder) : []),
    ...underEscapes(text, find, Boolean(line)).filter(isOutsideSlugs),
  ];
  return merged(copies).filter((copy) => isOwn(stretch, copy));
}

const readingOf = (line: NonNullable<Stretch['line']>) => ({
  line,
  placeOf: placerFor(line.text),
  // A slice would keep the whole line alive.
  uuid: /"uuid":"([\w-]{36})"/.exec(line.text)?.[1]?.split('').join(''),
  keys: 0,
});

/** Every copy of a known secret, in order and apart, with what takes its place. */
export function* hitsIn(range: Range, format: Format, finder: Finder): Generator<Hit> {
  let reading: ReturnType<typeof readingOf> | undefined;
  let last: Hit | undefined;
  for (const stretch of stretchesOf(range, format, finder.mayHold)) {
    const { text, position, line } = stretch;
    for (const copy of copiesIn(stretch, finder)) {
      const [{ needle }, start, end] = [copy, position + copy.start, position + copy.end];
      if (last && start < last.end) {
        last.end = Math.max(last.end, end);
        continue;
      }
      if (last) yield last;
      if (line && reading?.line !== line) reading = readingOf(line);
      const offset = line?.position ?? 0;
      const place = reading?.placeOf({ start: start - offset, end: end - offset }) ?? 'text';
      const isKept = place === 'opaque' || (place === 'name' && !needle.secret.isDistinct);
      const nth = reading && place === 'key' ? reading.keys++ : 0;
      const placeholder = placeholderFor(copy, place, nth, text.slice(copy.start, copy.end));
      last = { needle, start, end, text: placeholder, isKept, uuid: reading?.uuid };
    }
  }
  if (last) yield last;
}
