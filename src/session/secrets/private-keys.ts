import type { Span } from '../text/spans.ts';
import { readsAsName, STAND_IN } from './looks.ts';
import type { Sighting } from './rules.ts';

const KEY_HEAD = /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
/** The longest that a private key gets, with line numbers and escapes. */
export const LONGEST_SECRET = 32_768;
/** Line numbers, diff marks, quotes and indents stand between a key's lines; so do the headers of an encrypted one. */
const LONGEST_GAP = 200;
const KEY_LINE = /(?<![A-Za-z\d+/\\])[A-Za-z\d+/]{16,}={0,2}/g;
const LAST_KEY_LINE = /(?<![A-Za-z\d+/\\])(?=[\d+/]*[A-Za-z])[A-Za-z\d+/]{2,15}={0,2}(?=[^A-Za-z]{0,40}$)/;
/** A key's first line starts with its format and its algorithm. */
const KEY_PREAMBLE = 44;

/** A key's first line is in mixed case, and is a full one unless it opens as DER or OpenSSH do. */
const opensKey = (line: string) =>
  line.length >= (/^\+?(?:M[A-I]|b3Bl)/.test(line) ? 32 : 60) &&
  [/[a-z]/g, /[A-Z]/g].every((letters) => (line.match(letters)?.length ?? 0) > line.length / 10) &&
  !readsAsName(line);

export function* keyLinesIn(text: string): Generator<Sighting> {
  for (const head of text.matchAll(KEY_HEAD)) {
    const from = head.index + head[0].length;
    const stop = text.indexOf('-----', from);
    const body = text.slice(from, Math.min(stop < 0 ? text.length : stop + 1, from + LONGEST_SECRET));
    const hasEnd = stop >= 0 && /^-{5,6}END/.test(text.slice(stop, stop + 9));
    const lines: Span[] = [];
    for (const { 0: line, index } of body.matchAll(KEY_LINE)) {
      const gap = body.slice(lines.at(-1)?.end ?? 0, index);
      // Words after a key that was cut short are the conversation's again.
      if (gap.length > LONGEST_GAP || (lines.length && /[A-Za-z]{3} [A-Za-z]/.test(gap))) break;
      if (!STAND_IN.test(line) && (lines.length ? hasEnd || !readsAsName(line) : opensKey(line)))
        lines.push({ start: index, end: index + line.length });
    }
    const end = lines.at(-1)?.end;
    if (!end) continue;
    const isClosed = hasEnd && stop - from - end < LONGEST_GAP;
    const last = isClosed && LAST_KEY_LINE.exec(body.slice(end));
    if (last) lines.push({ start: end + last.index, end: end + last.index + last[0].length });
    const key = lines.map((line) => body.slice(line.start, line.end));
    for (const [at, line] of lines.entries()) {
      const value = key[at] as string;
      const open = at ? 0 : Math.min(KEY_PREAMBLE, value.length);
      yield { kind: 'private key', form: 'key line', value, open, key, start: from + line.start, end: from + line.end };
    }
  }
}
