import { isObject, type JsonObject, tryParse } from '../json.ts';
import { INPUT } from '../limits.ts';
import { tooDeep } from './nesting.ts';

/** A record found in broken text. */
export interface Salvaged {
  /** Where it starts in that text. */
  offset: number;
  /** One line of JSON: the original bytes wherever they were valid. */
  text: string;
  record: JsonObject;
  /** False where its end is lost and it was closed at the tear. */
  isWhole: boolean;
}

const NESTED_TYPES = /^(text|image|document|message|base64|(redacted_)?thinking|\w*tool_(use|result|reference))$/;
const TOKEN =
  /[ \t\r\n]*(?:([{}[\]:,"])|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null|(NaN|-?Infinity))/y;
const STRING_STOP = /["\\]/g;
const ESCAPE = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/y;
/** No string ends this way in valid JSON: it was torn, and the next record starts here. */
const NEXT_RECORD = /\{\s*"[A-Za-z]/y;
/** A line break inside one of these values is a split, never text. */
const ONE_LINE_KEY = /(id|type|role|timestamp|signature|slug|model|name|version|"data)"$/i;

/** Tells a line's record from an object nested in one. */
const isRecord = (value: unknown): value is JsonObject =>
  isObject(value) &&
  ('parentUuid' in value ||
    (typeof value.type === 'string' &&
      !NESTED_TYPES.test(value.type) &&
      ['sessionId', 'leafUuid', 'messageId'].some((key) => key in value)));

/** The index of the quote that closes a string, or the complement (~) of where it breaks off. */
function stringEnd(text: string, from: number): number {
  STRING_STOP.lastIndex = from;
  for (let stop = STRING_STOP.exec(text); stop; stop = STRING_STOP.exec(text)) {
    if (stop[0] === '"') {
      const brace = from + text.slice(from, stop.index).trimEnd().length - 1;
      NEXT_RECORD.lastIndex = brace;
      return brace >= from && NEXT_RECORD.test(text) ? ~brace : stop.index;
    }
    ESCAPE.lastIndex = stop.index;
    if (!ESCAPE.test(text)) return ~stop.index;
    STRING_STOP.lastIndex = ESCAPE.lastIndex;
  }
  return ~text.length;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: raw control characters are the fault being mended
const CONTROLS = /[\x00-\x1f]/g;
const escapeControls = (text: string) => text.replace(CONTROLS, (control) => JSON.stringify(control).slice(1, -1));

interface Reading {
  json: string;
  end: number;
  isWhole: boolean;
}

/** Reads the object at `start` for as long as it is JSON, raw control characters aside, and closes what is then open. */
function readObject(text: string, start: number): Reading {
  const parts: string[] = [];
  let closers = '';
  let expect: 'value' | 'key' | 'colon' | 'comma' = 'value';
  let safe = { parts: 0, closers };
  let at = start;
  do {
    TOKEN.lastIndex = at;
    const match = TOKEN.exec(text);
    if (!match) break;
    const mark = match[1];
    // Python writes these for numbers that JSON has no words for.
    let token = match[2] ? 'null' : match[0].trimStart();
    let next = TOKEN.lastIndex;
    if (mark === '"' && (expect === 'key' || expect === 'value')) {
      const end = stringEnd(text, next);
      if (end < 0) {
        const cut = escapeControls(text.slice(next, ~end).trimEnd());
        if (expect === 'value') return { json: `${parts.join('')}"${cut}"${closers}`, end: ~end, isWhole: false };
        at = ~end;
        break;
      }
      const isOneLine = expect === 'key' || (parts.at(-1) === ':' && ONE_LINE_KEY.test(parts.at(-2) ?? ''));
      const inside = text.slice(next, end);
      token = `"${escapeControls(isOneLine ? inside.replaceAll('\n', '') : inside)}"`;
      next = end + 1;
      expect = expect === 'key' ? 'colon' : 'comma';
    } else if (expect === 'value' && (mark === '{' || mark === '[')) {
      // Torn where a value was due, the line would swallow the next record.
      if (closers && text.startsWith('{"parentUuid"', next - 1)) break;
      if (closers.length === INPUT.nesting) throw tooDeep();
      closers = (mark === '{' ? '}' : ']') + closers;
      expect = mark === '{' ? 'key' : 'value';
    } else if (mark && mark === closers[0] && (expect === 'comma' || /^[{[]$/.test(parts.at(-1) ?? ''))) {
      closers = closers.slice(1);
      expect = 'comma';
    } else if (expect === 'value' && !mark) expect = 'comma';
    else if (expect === 'colon' && mark === ':') expect = 'value';
    else if (expect === 'comma' && mark === ',') expect = closers[0] === '}' ? 'key' : 'value';
    else break;
    parts.push(token);
    at = next;
    if (expect === 'comma' || mark === '{' || mark === '[') safe = { parts: parts.length, closers };
  } while (closers);
  return { json: parts.slice(0, safe.parts).join('') + safe.closers, end: at, isWhole: !closers };
}

/** Every record in text that is not one record a line: glued, split, pretty-printed, torn, or cut by NUL bytes. */
export function salvage(text: string): Salvaged[] {
  const found = findRecords(text);
  if (found.every((piece) => piece.isWhole) || !text.includes('\n')) return found;
  // A split inside a number, a keyword or an escape heals only when the line break goes.
  const joined = findRecords(text.replaceAll('\n', ''));
  const wholes = (pieces: Salvaged[]) => pieces.filter((piece) => piece.isWhole).length;
  return wholes(joined) > wholes(found) ? joined : found;
}

function findRecords(text: string): Salvaged[] {
  const found: Salvaged[] = [];
  for (const { 0: stretch, index } of text.matchAll(/[^\0]+/g)) {
    const opening = /\{\s*"/g;
    for (let match = opening.exec(stretch); match; match = opening.exec(stretch)) {
      const { json, end, isWhole } = readObject(stretch, match.index);
      const original = stretch.slice(match.index, end);
      const record = tryParse(json);
      if (isRecord(record)) {
        const isIntact = isWhole && !original.includes('\n') && tryParse(original) !== undefined;
        found.push({ offset: index + match.index, text: isIntact ? original : json, record, isWhole });
      }
      opening.lastIndex = isWhole ? end : resumeAfterTear(stretch, match.index, end);
    }
  }
  return found;
}

/** A torn record may have taken the next one for its last value, so look for that before going on from the tear. */
function resumeAfterTear(text: string, start: number, tear: number): number {
  const swallowed = text.slice(start + 1, tear).search(/\{"type":"[\w-]+",(?=[^{]*"(?:sessionId|leafUuid|messageId)")/);
  return swallowed < 0 ? Math.max(tear, start + 1) : start + 1 + swallowed;
}
