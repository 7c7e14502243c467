// Steps over JSON in bytes, and validates it on the way. What passes here also passes `JSON.parse`. The reverse does
// not hold: white space and deep nesting are declined, which the client never writes.

import { MIB } from '../../limits.ts';
import { DISGUISE, watch } from './watch.ts';

/** The longest stretch that is read this way. Memory is taken only as far as it is used. */
export const SKETCH_BYTES = 16 * MIB;
/** All reading happens in this one buffer, which lets V8 compile its address in. A control byte has to follow the text. */
export const bytes = Buffer.allocUnsafeSlow(SKETCH_BYTES + 16);
export const words = new DataView(bytes.buffer);

/** In place of a position. */
export const DECLINED = -1;
export const MOST_DEPTH = 100;

export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const BACKSLASH = 0x5c;
export const OPEN_ARRAY = 0x5b;
export const OPEN_OBJECT = 0x7b;
/** From an opening bracket to its closing one. */
export const TO_CLOSING = 2;
export const HIGH_BITS = 0x80808080 | 0;

const wordOf = (text: string) => Buffer.from(text).readInt32LE();
export const [TRUE, NULL, FALS] = [wordOf('true'), wordOf('null'), wordOf('fals')];

/** By the letter after a backslash, the character that it stands for. */
export const UNESCAPED = new Uint8Array(256);
for (const letter of '"\\/bfnrt') UNESCAPED[letter.charCodeAt(0)] = JSON.parse(`"\\${letter}"`).charCodeAt(0);

/** Of four bytes at once: the high bit is set in the first that is a quote, a backslash or a control character. */
export const stopsIn = (word: number) =>
  (((word ^ 0x22222222) - 0x01010101) | ((word ^ 0x5c5c5c5c) - 0x01010101) | (word - 0x20202020)) & ~word & HIGH_BITS;

export const firstStop = (stops: number) => (31 - Math.clz32(stops & (~stops + 1))) >> 3;

const isDigit = (at: number) => ((bytes[at] as number) - 0x30) >>> 0 < 10;
const isHex = (at: number) => isDigit(at) || (((bytes[at] as number) | 0x20) - 0x61) >>> 0 < 6;

/** Where the plain characters from `at` on end. */
export function skipPlain(at: number): number {
  for (; ; at += 4) {
    const stops = stopsIn(words.getInt32(at, true));
    if (stops) return at + firstStop(stops);
  }
}

/** From inside a string to just after it. */
export function skipString(at: number): number {
  for (;;) {
    at = skipPlain(at);
    if (bytes[at] === QUOTE) return at + 1;
    if (bytes[at] !== BACKSLASH) return DECLINED;
    if (UNESCAPED[bytes[at + 1] as number]) at += 2;
    else if (bytes[at + 1] === 0x75 && isHex(at + 2) && isHex(at + 3) && isHex(at + 4) && isHex(at + 5)) {
      if (bytes[at + 3] === 0x30 && bytes[at + 4] !== 0x31)
        watch.hasSeenDisguise ||= DISGUISE.test(bytes.toString('latin1', at, at + 6));
      at += 6;
    } else return DECLINED;
  }
}

function skipDigits(at: number): number {
  if (!isDigit(at)) return DECLINED;
  while (isDigit(at)) at++;
  return at;
}

export function skipNumber(at: number): number {
  if (bytes[at] === 0x2d) at++;
  at = bytes[at] === 0x30 ? at + 1 : skipDigits(at);
  if (at !== DECLINED && bytes[at] === 0x2e) at = skipDigits(at + 1);
  if (at === DECLINED || ((bytes[at] as number) | 0x20) !== 0x65) return at;
  return skipDigits(at + (bytes[at + 1] === 0x2b || bytes[at + 1] === 0x2d ? 2 : 1));
}

function skipMembers(at: number, opening: number, depth: number): number {
  if (depth > MOST_DEPTH) return DECLINED;
  if (bytes[at] === opening + TO_CLOSING) return at + 1;
  for (;;) {
    if (opening === OPEN_OBJECT) {
      at = bytes[at] === QUOTE ? skipString(at + 1) : DECLINED;
      if (at === DECLINED || bytes[at++] !== COLON) return DECLINED;
    }
    at = skipValue(at, depth);
    if (at === DECLINED) return DECLINED;
    const next = bytes[at++];
    if (next !== COMMA) return next === opening + TO_CLOSING ? at : DECLINED;
  }
}

export function skipValue(at: number, depth: number): number {
  const first = bytes[at];
  if (first === QUOTE) {
    watch.look(words.getInt32(at + 1, true), words.getInt32(at + 5, true));
    return skipString(at + 1);
  }
  if (first === OPEN_OBJECT || first === OPEN_ARRAY) return skipMembers(at + 1, first, depth + 1);
  const word = words.getInt32(at, true);
  if (word === TRUE || word === NULL) return at + 4;
  if (word === FALS) return bytes[at + 4] === 0x65 ? at + 5 : DECLINED;
  return skipNumber(at);
}
