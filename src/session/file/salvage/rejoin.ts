import { asObject, isObject } from '../../json.ts';
import { extentOf, isOneObject } from './extent.ts';
import { readLeniently } from './lenient.ts';
import { type Piece, parsed, wholePiece } from './piece.ts';

/** How many bytes a search for the right reading may scan. */
const SEARCH_BYTES = 200e6;
const MARKS = ['"', ',', ':', '}', ']', '{', '[', ''];
/** A wrong byte shows at most this far after it: past the next key, or the ends of a reply. */
const REACH = 48;

export const withoutBreaks = (text: string) => text.replace(/\r?\n|\0/g, '');

/** Whether a lone line break in a string was typed there, and not put between two writes or into a wrapped line. */
function isTyped(text: string, at: number): boolean {
  const [before, after] = [text.slice(Math.max(0, at - 16), at), text.slice(at + 1, at + 17)];
  // The record's display copy may hold the same words.
  if (text.includes(before + after)) return false;
  if (text.includes(`${before}\\n${after}`) || before.endsWith('\\n') || /^(\\n| {2})/.test(after)) return true;
  // Two words run together are worse than one cut in two, but a text whose other line breaks are escaped had none here.
  const isBetweenWords = /(^|[ "]|\\n)[A-Za-z][a-z]{3,}$/.test(before) && /^[A-Za-z][a-z]{3}/.test(after);
  if (isBetweenWords && (/^[A-Z]/.test(after) || !text.includes('\\n'))) return true;
  return /[.:!?;]$/.test(before) && /^[A-Z*#-]/.test(after);
}

const ONE_LINE_VALUE = /(id|type|role|timestamp|signature|slug|model|name|version|"data|cwd)":"[^"]*$/i;

/** The text with the line breaks that are no part of its words taken out. */
function unbroken(text: string): string {
  const plain = text.replaceAll('\0', '').replaceAll('\r\n', '\n');
  const [first, last] = [plain.indexOf('\n'), plain.lastIndexOf('\n')];
  return plain.replace(/\n/g, (lineBreak, at: number) => {
    const isInEscape = /(?<!\\)(\\\\)*\\(u[\da-f]{0,3})?$/i.test(plain.slice(Math.max(0, at - 12), at));
    const isInCharacter = /[\x80-\xbf]/.test(plain.charAt(at + 1));
    if (isInEscape || isInCharacter || ONE_LINE_VALUE.test(plain.slice(Math.max(0, at - 2000), at))) return '';
    return first !== last || isTyped(plain, at) ? lineBreak : '';
  });
}

const keysIn = (value: unknown): number =>
  typeof value === 'object' && value
    ? Object.values(value).reduce(
        (sum: number, item) => sum + keysIn(item),
        isObject(value) ? Object.keys(value).length : 0,
      )
    : 0;

/** A record whose parts are all where they belong. */
function isWellShaped(json: string): boolean {
  const record = parsed(json);
  // A key that stands twice shows the start of one record and the rest of another.
  if (!record || keysIn(record) !== extentOf(json, 0).keys) return false;
  if (!('parentUuid' in record)) return typeof record.type === 'string' && !/"(uuid|role)":/.test(json);
  const message = asObject(record.message);
  const isBlock = (block: unknown) => isObject(block) && typeof block.type === 'string';
  const hasContent =
    typeof message?.content === 'string' || (Array.isArray(message?.content) && message.content.every(isBlock));
  if (record.type === 'user' && message?.usage) return false;
  const isMessage = record.type === 'user' || record.type === 'assistant';
  const isPlain = (value: unknown) => typeof value === 'string' && !/[{}[\],]/.test(value);
  return (
    isPlain(record.uuid) &&
    isPlain(record.type) &&
    (isMessage ? hasContent && (message?.role ?? record.type) === record.type : !message)
  );
}

function readWhole(text: string): string | undefined {
  const { json, end, cutAt } = readLeniently(text);
  return !cutAt && end === text.length ? json : undefined;
}

/** One mark of the structure was lost, added or overwritten. It is sought backwards from where the text stops being JSON. */
function withOneMarkChanged(text: string): string | undefined {
  const { end } = extentOf(text, 0);
  const candidates = function* (at: number) {
    for (const mark of MARKS) {
      if (mark) yield text.slice(0, at) + mark + text.slice(at);
      yield text.slice(0, at) + mark + text.slice(at + 1);
    }
  };
  let budget = SEARCH_BYTES;
  // A bracket that was lost shows only at the end, and then stood where the next field starts.
  const joints = end < text.length - 1 ? [] : [...text.matchAll(/,"/g)].map(({ index }) => index).slice(-60);
  for (const at of [
    ...Array.from({ length: Math.min(REACH, end + 1) }, (_, back) => end - back),
    ...joints.reverse(),
  ]) {
    for (const candidate of candidates(at)) {
      budget -= text.length;
      if (budget < 0) return undefined;
      if (isOneObject(candidate) && isWellShaped(candidate)) return candidate;
    }
  }
  return undefined;
}

/** The record that a text is, once line breaks, NUL bytes, stray quotes or one wrong mark are put right. */
export function restored(raw: string): Piece | undefined {
  const flat = withoutBreaks(raw).trim();
  if (!flat.endsWith('}') && !/"[^"]{0,2}$/.test(flat)) return undefined;
  // NUL bytes may stand in place of others, and what is left must not be bent into shape.
  if (/[^\s\0]\0+[^\s\0]/.test(raw) && !isOneObject(flat)) return undefined;
  const readings = [
    () => readWhole(unbroken(raw).trim()),
    () => readWhole(flat),
    () => flat.endsWith('}') && withOneMarkChanged(flat),
  ];
  for (const read of readings) {
    const json = read();
    const piece = json && isWellShaped(json) ? wholePiece(json, raw) : undefined;
    if (piece) return piece;
  }
  return undefined;
}

/** A record's start and its rest, with another write between them. */
export function spliced(start: string, rest: string): Piece | undefined {
  const json = withoutBreaks(start + rest);
  return isOneObject(json) && isWellShaped(json) ? wholePiece(json) : undefined;
}

/** Two records written in turns: the start of the first, the start of the second with the rest of the first, and the rest of that. */
export function untangled(first: string, mixed: string, rest: string): [Piece, Piece, cut: number] | undefined {
  const most = Math.min(extentOf(mixed, 0).end, mixed.length);
  const tries = Math.min(most, SEARCH_BYTES / (first.length + mixed.length + rest.length));
  for (let at = most; at > most - tries; at--) {
    const a = spliced(first, mixed.slice(at));
    const b = a && spliced(mixed.slice(0, at), rest);
    if (a && b) return [a, b, at];
  }
  return undefined;
}
