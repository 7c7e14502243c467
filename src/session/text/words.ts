import { inspect } from 'node:util';
import { holdsAll, termsOf } from '../search/query.ts';
import { maskedStart } from '../secrets/mask.ts';

/** Not by `Intl`, whose first use adds 10 ms to a run. */
export const number = (value: number) =>
  inspect(Math.round(value) || 0, { numericSeparator: true }).replaceAll('_', ',');

export const count = (amount: number, one: string, many = `${one}s`) =>
  `${number(amount)} ${amount === 1 ? one : many}`;

export function size(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  if (bytes < 999_500) return `${Math.round(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

/** The start of a text, on one line, with secrets masked. */
export function preview(text: string, length = 60): string {
  const start = maskedStart(text.trimStart(), length * 8).trimEnd();
  // Joining makes a new string, where a slice would keep the whole text alive.
  const flat = start.split(/\s+/, length).join(' ');
  return (flat.length > length ? `${flat.slice(0, length - 1)}…` : flat).toWellFormed();
}

export const shortId = (id: string) => id.slice(0, 8);

export const hasWords = (text: string, words: string) => holdsAll(text, termsOf(words));
