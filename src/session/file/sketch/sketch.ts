// A sketch is a record without its bulk. Most bytes of a session are output that no check reads, and stepping over
// them takes a quarter of the time that parsing does.

import type { JsonObject } from '../../json.ts';
import type { Plan } from './plan.ts';
import {
  bytes,
  COLON,
  COMMA,
  DECLINED,
  FALS,
  MOST_DEPTH,
  NULL,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  skipPlain,
  skipString,
  skipValue,
  TO_CLOSING,
  TRUE,
  words,
} from './skip.ts';
import { measured, measureText, repeatedText } from './strings.ts';

/** Just after the value that was last read, or DECLINED. */
export const cursor = { at: 0 };

function readString(start: number, { text }: Plan): unknown {
  const unread = text === 'weighed' ? measureText(start) : undefined;
  if (unread) {
    cursor.at = measured.end;
    return unread;
  }
  const plainEnd = skipPlain(start);
  cursor.at = skipString(plainEnd);
  if (cursor.at === DECLINED || text === 'emptied') return '';
  if (cursor.at > plainEnd + 1) return JSON.parse(bytes.toString('utf8', start - 1, cursor.at));
  return text === 'repeated' ? repeatedText(start, plainEnd) : bytes.toString(undefined, start, plainEnd);
}

/** Steps over the comma after a member. At the closing bracket or anything else, it says that none follows. */
function hasMore(closing: number): boolean {
  if (cursor.at === DECLINED) return false;
  const next = bytes[cursor.at++];
  if (next !== COMMA && next !== closing) cursor.at = DECLINED;
  return next === COMMA;
}

function readObject({ fields, others }: Plan, depth: number): JsonObject {
  const object: JsonObject = {};
  do {
    const start = cursor.at + 1;
    const end = bytes[cursor.at] === QUOTE ? skipPlain(start) : start;
    const key = bytes[start - 1] === QUOTE && bytes[end] === QUOTE ? repeatedText(start, end) : undefined;
    if (key === undefined || bytes[end + 1] !== COLON || key === '__proto__') {
      cursor.at = DECLINED;
      break;
    }
    const own = fields.get(key);
    const plan = own === undefined ? others : own;
    if (plan) object[key] = readValue(end + 2, plan, depth);
    else cursor.at = skipValue(end + 2, depth);
  } while (hasMore(OPEN_OBJECT + TO_CLOSING));
  return object;
}

function readArray({ items }: Plan, depth: number): unknown[] {
  const array: unknown[] = [];
  do array.push(readValue(cursor.at, items, depth));
  while (hasMore(OPEN_ARRAY + TO_CLOSING));
  return array;
}

function readNumber(start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) {
    const digit = (bytes[at] as number) - 0x30;
    if (digit < 0 || digit > 9 || at - start > 8) return Number(bytes.toString('latin1', start, end));
    value = value * 10 + digit;
  }
  return value;
}

function readValue(start: number, plan: Plan, depth: number): unknown {
  const first = bytes[start];
  if (first === QUOTE) return readString(start + 1, plan);
  const isObject = first === OPEN_OBJECT;
  if ((isObject || first === OPEN_ARRAY) && bytes[start + 1] !== first + TO_CLOSING && depth < MOST_DEPTH) {
    cursor.at = start + 1;
    return isObject ? readObject(plan, depth + 1) : readArray(plan, depth + 1);
  }
  cursor.at = skipValue(start, depth);
  if (isObject || first === OPEN_ARRAY) return isObject ? {} : [];
  const word = words.getInt32(start, true);
  return word === NULL ? null : word === TRUE || (word !== FALS && readNumber(start, cursor.at));
}

/** Stands for a record that was only validated. */
export const UNREAD_RECORD: JsonObject = Object.freeze({});

/**
 * The record on the line at `start` in `bytes`, which is valid UTF-8, with the cursor left at its LF. Undefined where
 * it is declined. With no plan the line is only validated.
 */
export function sketchLine(start: number, plan: Plan | null): JsonObject | undefined {
  if (bytes[start] !== OPEN_OBJECT) return undefined;
  const record = plan ? (readValue(start, plan, 0) as JsonObject) : UNREAD_RECORD;
  if (!plan) cursor.at = skipValue(start, 0);
  return cursor.at !== DECLINED && bytes[cursor.at] === 0x0a ? record : undefined;
}
