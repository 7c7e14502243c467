import stringify from 'fast-json-stable-stringify';
import { asArray, asObject, isObject } from '../json.ts';
import { isCall } from '../record/api-blocks.ts';
import type { Line } from '../record/line.ts';
import { contentOf, messageOf } from '../record/record.ts';

/** What a line says, whatever its ids and the order of its keys. */
export function substanceOf(line: Line): string {
  const record = line.peek();
  return stringify([
    line.type,
    line.subtype,
    messageOf(record).content ?? record.attachment ?? record.data ?? record.content,
  ]);
}

export const isSameMessage = (a: Line, b: Line) =>
  a.wording === b.wording || (a.tokens === b.tokens && a.length === b.length && substanceOf(a) === substanceOf(b));

/** The part of a message that must outlive any repair. Thinking is not: its signature decides its fate. */
export interface Words {
  /** Texts, tool results, and of each call its first argument. */
  texts: string[];
  /** Images and PDFs. */
  media: number;
}

export function wordsOf(line: Line): Words {
  const words: Words = { texts: [], media: 0 };
  const collect = (value: unknown) => {
    if (typeof value === 'string' && value.trim()) words.texts.push(value.trim().toWellFormed());
    if (!isObject(value)) return;
    if (asObject(value.source)?.data) words.media++;
    else if (isCall(value))
      collect(Object.values(asObject(value.input) ?? {}).find((each) => typeof each === 'string'));
    else if (value.type === 'text') collect(value.text);
    else if (value.type === 'tool_result') for (const item of [value.content].flat()) collect(item);
  };
  if (line.blocks.length && line.apiError === undefined)
    for (const block of asArray(contentOf(line.peek()))) collect(block);
  return words;
}

const PHRASE = /(?<= )[A-Za-z]+(?: [A-Za-z]+){1,3}(?= )/g;
const MOST_PHRASES = 40;

/** Runs of words from all over a broken line, by which to tell that its text was kept. */
export function phrasesOf(raw: string): string[] {
  const all = raw.match(PHRASE) ?? [];
  const stride = Math.ceil(all.length / MOST_PHRASES);
  return all.filter((_, at) => at % stride === 0);
}
