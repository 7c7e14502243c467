import { masked } from '../secrets/mask.ts';
import { fold, type Term } from './query.ts';

const [BEFORE, LENGTH] = [30, 160];

/** Where the terms stand in a text, as pairs of start and end, in order and apart. */
export function placesOf(text: string, terms: readonly Term[]): [number, number][] {
  let folded = fold(text);
  let origins: number[] | undefined;
  if (folded.length !== text.length) {
    // Folding has moved the letters, so each is folded alone, and its place noted.
    [folded, origins] = ['', []];
    for (const { 0: letter, index } of text.matchAll(/\P{M}\p{M}*|\p{M}+/gu)) {
      const form = letter.length === 1 && letter < '\x80' ? letter.toLowerCase() : fold(letter);
      folded += form;
      for (let unit = 0; unit < form.length; unit++) origins.push(index);
    }
  }
  const originOf = (at: number) => (origins ? (origins[at] ?? text.length) : at);
  const found = terms.flatMap(({ pattern }) =>
    Array.from(folded.matchAll(pattern), ({ 0: match, index }): [number, number] => [
      originOf(index),
      originOf(index + match.length),
    ]),
  );
  const places: [number, number][] = [];
  for (const place of found.sort((a, b) => a[0] - b[0])) {
    const last = places.at(-1);
    if (last && place[0] <= last[1]) last[1] = Math.max(last[1], place[1]);
    else places.push(place);
  }
  return places;
}

/** One line of a text, from shortly before the place where the terms stand closest together. */
export function snippetOf(given: string, terms: readonly Term[]): string {
  const text = masked(given).normalize();
  const marks = terms.map((term) => placesOf(text, [term]).slice(0, 50)).filter((places) => places.length);
  const reach = (start: number) =>
    marks.filter((places) => places.some(([at]) => at >= start && at < start + LENGTH / 2)).length;
  const [at = 0] = marks
    .flatMap((places) => places.map(([start]) => start))
    .sort((a, b) => reach(b) - reach(a) || a - b);
  const lead = text.slice(Math.max(0, at - BEFORE), at);
  const opening = at > BEFORE ? `…${lead.replace(/^\S*\s+/, '')}` : lead;
  const rest = text.slice(at, at + LENGTH) + (at + LENGTH < text.length ? '…' : '');
  // Joining makes a new string, where a slice would keep the whole text alive.
  return (opening + rest)
    .trim()
    .split(/\s+/)
    .join(' ')
    .replace(/\p{Cs}/gu, '');
}
