import { asBytes } from '../text/bytes.ts';
import { countUpTo, type Span } from '../text/spans.ts';

/** JSON in JSON in JSON, as in a session that was printed inside a session. */
const MOST_LAYERS = 4;
const LETTERS: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };
const ESCAPE = /\\(?:u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|u[\da-fA-F]{4}|["\\/nrtbf])/g;
const AFTER_ESCAPE = String.raw`(?:\[[\d;?]{0,20}[A-Za-z]|\(B)`;
const TERMINAL_CODES = new RegExp(`(?:\\x1b${AFTER_ESCAPE}){1,100}`, 'g');
const CODE_IN_ANY_LAYER = new RegExp(String.raw`(?:\x1b|\\{1,8}u001[bB])${AFTER_ESCAPE}`, 'g');

export const withoutCodes = (text: string) => text.replace(CODE_IN_ANY_LAYER, '');

const meaningOf = (sequence: string) =>
  sequence.length > 2 ? asBytes(JSON.parse(`"${sequence}"`)) : (LETTERS[sequence.charAt(1)] ?? sequence.charAt(1));

/** The text with each match replaced, and the way from its offsets back to the original's. */
function peeled(text: string, pattern: RegExp, replace: (found: string) => string) {
  const [ends, shifts]: [number[], number[]] = [[], []];
  let shift = 0;
  const inner = text.replace(pattern, (found: string, at: number) => {
    const meaning = replace(found);
    shift += found.length - meaning.length;
    ends.push(at + found.length - shift);
    shifts.push(shift);
    return meaning;
  });
  const outer = (offset: number) => offset + (shifts[countUpTo(ends, offset) - 1] ?? 0);
  return ends.length ? { inner, outer } : undefined;
}

/** Without what was peeled off at its end. */
const tightly = <Found extends Span>(found: Found, outer: (offset: number) => number): Found => ({
  ...found,
  start: outer(found.start),
  end: outer(found.end - 1) + 1,
});

/** `grep --color` puts its codes in the middle of a key, or between a name and its value. */
function underCodes<Found extends Span>(text: string, find: (text: string) => Found[]): Found[] {
  const plain = text.includes('\x1b') && peeled(text, TERMINAL_CODES, () => '');
  return plain ? [...find(text), ...find(plain.inner).map((found) => tightly(found, plain.outer))] : find(text);
}

/**
 * What `find` finds in a text and under each layer of JSON's escapes, at its place in the text. In JSON the outermost
 * layer is no text: a match there could begin in the middle of an escape.
 */
export function underEscapes<Found extends Span>(
  text: string,
  find: (text: string) => Found[],
  isJson: boolean,
  layers = MOST_LAYERS,
): Found[] {
  // UTF-16, as PowerShell appends it. The last character's other byte stays outside.
  const wide = text.includes('\0') && peeled(text, /\0+/g, () => '');
  if (wide) return underEscapes(wide.inner, find, isJson, layers).map((found) => tightly(found, wide.outer));
  const layer = layers && text.includes('\\') && peeled(text, ESCAPE, meaningOf);
  if (!layer) return underCodes(text, find);
  const inside = underEscapes(layer.inner, find, false, layers - 1).map((found) => {
    return { ...found, start: layer.outer(found.start), end: layer.outer(found.end) };
  });
  return isJson ? inside : [...underCodes(text, find), ...inside];
}
