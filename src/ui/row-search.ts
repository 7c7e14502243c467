import { stripVTControlCharacters } from 'node:util';
import { SEAMS } from '../report/transcript/text.ts';
import { fold, isIn, termsOf } from '../session/search/query.ts';
import { placesOf } from '../session/search/snippet.ts';

const SEAM = new RegExp(`[${SEAMS.tight}${SEAMS.spaced}]`);

export const withoutSeam = (row: string) => row.replace(SEAM, '');
export const plainRow = (row: string) => stripVTControlCharacters(row).normalize();

export interface Found {
  /** The rows in which a match starts. */
  hits: number[];
  /** By row, the stretches that belong to a match. */
  places: Map<number, [number, number][]>;
}

/** A line as it was before wrapping, and for each of its rows the stretch that it shows and the indent before that. */
interface Unwrapped {
  text: string;
  pieces: { row: number; start: number; end: number; indent: number }[];
}

function unwrapped(rows: readonly string[]): Unwrapped[] {
  const lines: Unwrapped[] = [];
  let line: Unwrapped = { text: '', pieces: [] };
  for (const [row, text] of rows.map(plainRow).entries()) {
    const seam = text.search(SEAM);
    if (seam < 0) {
      line = { text: '', pieces: [] };
      lines.push(line);
    } else if (text[seam] === SEAMS.spaced) line.text += ' ';
    const start = line.text.length;
    line.text += text.slice(seam + 1);
    line.pieces.push({ row, start, end: line.text.length, indent: Math.max(0, seam) });
  }
  return lines;
}

/** Finds the lines with all the terms, or else with any word, as of a phrase that runs over a line's end. */
export function searched(rows: readonly string[], query: string): Found {
  const lines = query ? unwrapped(rows) : [];
  const folded = lines.map(({ text }) => fold(text));
  const [hits, places]: [Set<number>, Found['places']] = [new Set(), new Map()];
  for (const [terms, quantifier] of [
    [termsOf(query), 'every'],
    [termsOf(query.replace(/["“”]/g, ' ')), 'some'],
  ] as const) {
    for (const { text, pieces } of lines.filter((_, at) => terms[quantifier]((term) => isIn(term, folded[at] ?? '')))) {
      let at = 0;
      for (const [from, to] of placesOf(text, terms)) {
        while ((pieces[at]?.end ?? to) <= from) at++;
        for (let next = at, piece = pieces[at]; piece && piece.start < to; piece = pieces[++next]) {
          const { row, start, end, indent } = piece;
          if (next === at) hits.add(row);
          const place: [number, number] = [Math.max(from, start) - start + indent, Math.min(to, end) - start + indent];
          places.set(row, [...(places.get(row) ?? []), place]);
        }
      }
    }
    if (hits.size) break;
  }
  return { hits: [...hits], places };
}
