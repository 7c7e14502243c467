import chalk from 'chalk';
import type { Key } from 'ink';
import { useRef } from 'react';
import { edited, useKeys } from './keys.ts';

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
  /** The items that match what is typed. */
  narrow(query: string): readonly T[];
  /** How many items fit on the screen. */
  rows(query: string): number;
  hint?: string;
  isActive?: boolean;
  /** Every key, with the item under the cursor. Escape comes only once the search is empty. */
  onKey(input: string, key: Key, current: T | undefined, matches: readonly T[]): unknown;
}

/** A list that typing narrows and the arrow keys move through. Only the rows on screen are ever drawn. */
export function useSearchList<T>({
  narrow,
  rows,
  hint = 'type to narrow the list',
  isActive,
  onKey,
}: SearchOptions<T>) {
  const state = useRef<{ query: string; position: number; chosen?: T | undefined }>({ query: '', position: 0 });
  const view = () => {
    const { query, position, chosen } = state.current;
    const matches = narrow(query);
    // The cursor stays on the item that it was moved to, when others arrive above it.
    const kept = chosen === undefined ? -1 : matches.indexOf(chosen);
    return { query, matches, cursor: kept < 0 ? clamp(position, matches.length - 1) : kept };
  };
  useKeys((input, key) => {
    const typed = key.escape && state.current.query ? '' : edited(state.current.query, input, key);
    if (typed !== undefined) {
      state.current = { query: typed, position: 0 };
      return;
    }
    const { query, matches, cursor } = view();
    const step = stepOf(key, rows(query));
    const position = clamp(cursor + step, matches.length - 1);
    if (step) state.current = { query, position, chosen: matches[position] };
    else onKey(input, key, matches[cursor], matches);
  }, isActive);
  const { query, matches, cursor } = view();
  const prompt = `${chalk.cyan('Search')} ${query}${chalk.inverse(' ')}${query ? '' : chalk.dim(` ${hint}`)}`;
  return { query, matches, current: matches[cursor], page: pageOf(matches, cursor, rows(query)), prompt };
}

export const pointed = (row: string, isCurrent: boolean) =>
  isCurrent ? `${chalk.cyan('❯')} ${chalk.bold(row)}` : `  ${row}`;
