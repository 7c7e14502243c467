import type { Patch } from '../../session/file/patched.ts';
import { lineChunks } from '../../session/file/scan.ts';
import { CHUNK_BYTES, type Range, readRange } from '../../session/file/source.ts';
import { merged, type Span, underEscapes } from '../../session/secrets/escapes.ts';
import { LONGEST_SECRET } from '../../session/secrets/private-keys.ts';
import { mayHoldSecret, type Sighting, secretsIn } from '../../session/secrets/rules.ts';
import type { Copy, Finder } from './finder.ts';
import { type Place, placesOf } from './places.ts';

/** Stored in sessions, where a later scrub has to know it: never change it. */
export const PLACEHOLDER = '[secret erased]';
const PLACEHOLDERS = /\[secret erased\]/g;
const LEAD_BYTES = 256;

/** `records`: JSON, one record a line, whose structure has to stay. `text`: anything else. */
export type Format = 'records' | 'text';

/** A line of records or a block of text, one byte a character. What starts outside `own` is its neighbour's. */
interface Stretch {
  text: string;
  position: number;
  own: Span;
}

function* stretchesOf(range: Range, format: Format, mayHold: (text: string) => boolean): Generator<Stretch> {
  if (format === 'text') {
    for (let from = range.start; from < range.end; from += CHUNK_BYTES) {
      const start = Math.max(range.start, from - LEAD_BYTES);
      const end = Math.min(range.end, from + CHUNK_BYTES + LONGEST_SECRET);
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
      if (mayHold(text)) yield { text, position: position + start, own: { start: 0, end: text.length } };
    }
  }
}

const isOwn = ({ own }: Stretch, { start }: Span) => start >= own.start && start < own.end;

/** What the rules find, in the lines that `isWanted`. */
export function* sightingsIn(range: Range, format: Format, isWanted = (_: string) => true): Generator<Sighting> {
  for (const stretch of stretchesOf(range, format, mayHoldSecret)) {
    if (!isWanted(stretch.text)) continue;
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
function placeholderFor(place: Place, nth: number, original: string): string {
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

/** Every copy of a known secret, in order, with what takes its place. */
export function hitsIn(range: Range, format: Format, finder: Finder): Hit[] {
  const hits: Hit[] = [];
  const find = (text: string) => outsidePlaceholders(text, finder.copiesIn(text));
  for (const stretch of stretchesOf(range, format, finder.mayHold)) {
    const { text, position } = stretch;
    const copies = merged(underEscapes(text, find, format === 'records')).filter((copy) => isOwn(stretch, copy));
    if (!copies.length) continue;
    const places = format === 'records' ? placesOf(text, copies) : [];
    const uuid = format === 'records' ? /"uuid":"([\w-]{36})"/.exec(text)?.[1] : undefined;
    let keys = 0;
    for (const [at, { needle, start, end }] of copies.entries()) {
      const place = places[at] ?? 'text';
      const isKept = place === 'opaque' || (place === 'name' && !needle.secret.isDistinct);
      const placeholder = placeholderFor(place, place === 'key' ? keys++ : 0, text.slice(start, end));
      hits.push({ needle, start: position + start, end: position + end, text: placeholder, isKept, uuid });
    }
  }
  return merged(hits);
}
