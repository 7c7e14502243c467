import { codeClass, UnreadText } from '../../record/tokens.ts';
import { BACKSLASH, bytes, firstStop, HIGH_BITS, QUOTE, SKETCH_BYTES, stopsIn, UNESCAPED, words } from './skip.ts';

const SLOTS = 1024;
const seen = Array.from({ length: SLOTS }, () => '');

/** For keys and names, which every line repeats: making a string costs more than comparing one. */
export function repeatedText(start: number, end: number): string {
  const length = end - start;
  const mix = (bytes[start] as number) * 961 + (bytes[start + (length >> 1)] as number) * 131;
  const slot = (mix + (bytes[end - 1] as number) * 31 + length * 7) & (SLOTS - 1);
  const known = seen[slot] as string;
  let at = 0;
  if (known.length === length) while (at < length && known.charCodeAt(at) === bytes[start + at]) at++;
  if (at === length && known.length === length) return known;
  const text = bytes.toString('utf8', start, end);
  if (text.length === length) seen[slot] = text;
  return text;
}

/** The class of each UTF-16 unit of the string being measured. */
const classes = new Uint8Array(SKETCH_BYTES + 8);
const classWords = new DataView(classes.buffer);
const classAt = (index: number) => classes[index] as number;

/** Where the last string that was measured ends. */
export const measured = { end: 0 };

/** Weighs a string from just inside it. Undefined where it is empty, invalid or has a `\u` escape. */
export function measureText(at: number): UnreadText | undefined {
  let length = 0;
  for (;;) {
    const word = words.getInt32(at, true);
    classWords.setInt32(length, word, true);
    const stops = stopsIn(word) | (word & HIGH_BITS);
    const plain = stops ? firstStop(stops) : 4;
    at += plain;
    length += plain;
    if (!stops) continue;
    const byte = bytes[at] as number;
    if (byte === QUOTE) break;
    const next = bytes[at + 1] as number;
    if (byte >= 0x80) {
      // The first two bytes of a UTF-8 sequence place it closely enough. Four bytes make two units.
      const code = byte < 0xe0 ? 0x80 : byte < 0xf0 ? ((byte & 15) << 12) | ((next & 63) << 6) : 0xd800;
      classes[length++] = codeClass(code);
      if (byte >= 0xf0) classes[length++] = codeClass(code);
      at += Math.clz32(~(byte << 24));
    } else if (byte === BACKSLASH && UNESCAPED[next]) {
      classes[length++] = UNESCAPED[next];
      at += 2;
    } else return undefined;
  }
  measured.end = at + 1;
  return length ? new UnreadText(length, classAt) : undefined;
}
