import { type Key, useInput } from 'ink';
import { useReducer } from 'react';
import { inert } from '../report/inert.ts';

/**
 * Hands over keys one by one, and redraws after them. Fast typing and pastes come as one input, with Enter, Tab and
 * Backspace inside, so `press` has to keep its state in a ref.
 */
export function useKeys(press: (input: string, key: Key) => unknown, isActive = true): void {
  const [, redraw] = useReducer((version: number) => version + 1, 0);
  useInput(
    (input, key) => {
      if (input.length <= 1) press(input, key);
      else
        for (const part of input)
          press(part, { ...key, return: part === '\r', tab: part === '\t', backspace: part === '\x7f' });
      redraw();
    },
    { isActive },
  );
}

/** What a key makes of a line of text that is being typed; undefined for a key that does not edit. */
export function edited(text: string, input: string, key: Key): string | undefined {
  if (key.backspace || key.delete) return [...text].slice(0, -1).join('');
  if (key.ctrl && input === 'u') return '';
  const isText = input && !key.ctrl && !key.meta && !key.return && !key.tab && (text || input !== ' ');
  return isText ? text + inert(input) : undefined;
}
