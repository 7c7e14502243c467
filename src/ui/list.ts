import chalk from 'chalk';
import { type Key, useInput } from 'ink';
import { useMemo, useState } from 'react';
import { inert } from '../report/inert.ts';
import { hasWords } from '../session/words.ts';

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
  const [query, setQuery] = useState('');
  const [position, setPosition] = useState(0);
  const matches = useMemo(
    () => (query ? items.filter((item) => hasWords(textOf(item), query)) : items),
    [items, query, textOf],
  );
  const cursor = clamp(position, matches.length - 1);
  const search = (change: (old: string) => string) => {
    setQuery(change);
    setPosition(0);
  };
  useInput(
    (input, key) => {
      const step = stepOf(key, rows);
      if (step) setPosition((old) => clamp(clamp(old, matches.length - 1) + step, matches.length - 1));
      else if (key.backspace || key.delete) search((old) => [...old].slice(0, -1).join(''));
      else if (key.escape && query) search(() => '');
      else if (input && !key.ctrl && !key.meta && !key.return && !key.tab && (query || input !== ' '))
        search((old) => old + inert(input));
      else onKey(input, key, matches[cursor], matches);
    },
    { isActive },
  );
  const prompt = `${chalk.cyan('Search')} ${query}${chalk.inverse(' ')}${query ? '' : chalk.dim(' type to narrow the list')}`;
  return { matches, current: matches[cursor], page: pageOf(matches, cursor, rows), prompt };
}

export const pointed = (row: string, isCurrent: boolean) =>
  isCurrent ? `${chalk.cyan('❯')} ${chalk.bold(row)}` : `  ${row}`;
