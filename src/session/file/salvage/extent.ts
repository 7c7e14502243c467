import { INPUT } from '../../limits.ts';
import { tooDeep } from '../nesting.ts';

// All of salvage works on strings of bytes (latin1), since a tear can fall inside a character.

const TOKEN = /[ \t\r\n]*(?:([{}[\]:,"])|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null)/y;
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON allows none in a string
const STRING_STOP = /["\\\x00-\x1f]/g;
export const ESCAPE = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/y;

export interface Extent {
  /** Past its last bracket; or where it stops being JSON. */
  end: number;
  /** The brackets that are open there. None for a whole object. */
  open: number[];
  keys: number;
}

/** Past the quote that closes a string, or the complement (~) of where it stops being one. */
function stringEnd(text: string, from: number): number {
  STRING_STOP.lastIndex = from;
  for (let stop = STRING_STOP.exec(text); stop; stop = STRING_STOP.exec(text)) {
    if (stop[0] === '"') return stop.index + 1;
    ESCAPE.lastIndex = stop.index;
    if (!ESCAPE.test(text)) return ~stop.index;
    STRING_STOP.lastIndex = ESCAPE.lastIndex;
  }
  return ~text.length;
}

/** How far the object at `start` is strict JSON. Unlike the parser, it says where it fails, and fails cheaply. */
export function extentOf(text: string, start: number): Extent {
  const open: number[] = [];
  let expect: 'value' | 'key' | 'colon' | 'comma' = 'value';
  let at = start;
  let keys = 0;
  do {
    TOKEN.lastIndex = at;
    const match = TOKEN.exec(text);
    if (!match) break;
    const mark = match[1];
    const holder = text[open.at(-1) ?? -1];
    let next = TOKEN.lastIndex;
    if (mark === '"' && (expect === 'key' || expect === 'value')) {
      next = stringEnd(text, next);
      if (next < 0) return { end: ~next, open, keys };
      expect = expect === 'key' ? 'colon' : 'comma';
    } else if (expect === 'value' && (mark === '{' || mark === '[')) {
      if (open.push(next - 1) > INPUT.nesting) throw tooDeep();
      expect = mark === '{' ? 'key' : 'value';
    } else if (mark === (holder === '{' ? '}' : ']') && (expect === 'comma' || open.at(-1) === at - 1)) {
      open.pop();
      expect = 'comma';
    } else if (expect === 'value' && !mark) expect = 'comma';
    else if (expect === 'colon' && mark === ':') [expect, keys] = ['value', keys + 1];
    else if (expect === 'comma' && mark === ',') expect = holder === '{' ? 'key' : 'value';
    else break;
    at = next;
  } while (open.length);
  return { end: at, open, keys };
}

export function isOneObject(text: string): boolean {
  const { end, open } = extentOf(text, 0);
  return text[0] === '{' && end === text.length && !open.length;
}
