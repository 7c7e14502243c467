import chalk from 'chalk';
import { type Key, useInput } from 'ink';
import { useReducer, useRef } from 'react';
import { inert } from '../report/inert.ts';
import { hasWords } from '../session/text/words.ts';

/** How far a key moves a cursor. */
export function stepOf(key: Key, page: number): number {
  if (key.upArrow || key.downArrow) return key.upArrow ? -1 : 1;
  if (key.pageUp || key.pageDown) return key.pageUp ? -page : page;
  if (key.home || key.end) return key.home ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
  return 0;
}

export const clamp = (value: number, most: number) => Math.max(0, Math.min(value, most));

/** The items on the page that holds the cursor. */
export function pageOf<T>(items: readonly T[], cursor: number, rows: number): T[] {
  const start = clamp(cursor - (rows >> 1), items.length - rows);
  return items.slice(start, start + rows);
}

interface SearchOptions<T> {
  items: readonly T[];
  textOf(item: T): string;
  rows: number;
  isActive?: boolean;
  /** Every key, with the item under the cursor. Escape comes only once the search is empty. */
  onKey(input: string, key: Key, current: T | undefined, matches: readonly T[]): unknown;
}

/** A list that typing narrows and the arrow keys move through. Only the rows on screen are ever drawn. */
export function useSearchList<T>({ items, textOf, rows, isActive = true, onKey }: SearchOptions<T>) {
  // A ref, since several keys can arrive before the next render.
  const state = useRef({ query: '', position: 0 });
  const [, redraw] = useReducer((version: number) => version + 1, 0);
  const view = () => {
    const { query, position } = state.current;
    const matches = query ? items.filter((item) => hasWords(textOf(item), query)) : items;
    return { query, matches, cursor: clamp(position, matches.length - 1) };
  };
  const press = (input: string, key: Key) => {
    const { query, matches, cursor } = view();
    const step = stepOf(key, rows);
    const isText = input && !key.ctrl && !key.meta && !key.return && !key.tab && (query || input !== ' ');
    if (step) state.current = { query, position: clamp(cursor + step, matches.length - 1) };
    else if (key.backspace || key.delete) state.current = { query: [...query].slice(0, -1).join(''), position: 0 };
    else if (key.escape && query) state.current = { query: '', position: 0 };
    else if (isText) state.current = { query: query + inert(input), position: 0 };
    else onKey(input, key, matches[cursor], matches);
  };
  useInput(
    (input, key) => {
      // Fast typing and pastes come as one input, with Enter, Tab and Backspace inside.
      const parts = input.length > 1 ? input.split(/([\r\t\x7f])/).filter(Boolean) : undefined;
      if (!parts) press(input, key);
      for (const part of parts ?? [])
        press(part, { ...key, return: part === '\r', tab: part === '\t', backspace: part === '\x7f' });
      redraw();
    },
    { isActive },
  );
  const { query, matches, cursor } = view();
  const prompt = `${chalk.cyan('Search')} ${query}${chalk.inverse(' ')}${query ? '' : chalk.dim(' type to narrow the list')}`;
  return { matches, current: matches[cursor], page: pageOf(matches, cursor, rows), prompt };
}

export const pointed = (row: string, isCurrent: boolean) =>
  isCurrent ? `${chalk.cyan('❯')} ${chalk.bold(row)}` : `  ${row}`;
