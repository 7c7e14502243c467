import { closest, distance } from 'fastest-levenshtein';

/** The commands that change nothing, by their own names and by what people try for them. */
const READERS: Readonly<Record<string, string>> = {
  doctor: 'doctor',
  check: 'doctor',
  find: 'find',
  search: 'find',
  grep: 'find',
  list: 'list',
  show: 'show',
  cat: 'show',
  view: 'show',
  read: 'show',
  export: 'show',
  explain: 'explain',
};

/** A suggestion is pasted unread, so none names a command that writes. Near one of those, there is none. */
export function unknownCommand(word: string, commands: readonly string[]): string {
  const near = closest(word.toLowerCase(), [...Object.keys(READERS), ...commands]);
  const meant = distance(word.toLowerCase(), near) <= Math.min(2, word.length >> 1) ? READERS[near] : undefined;
  return `there is no command "${word}"${meant ? `. Did you mean ${meant}?` : ''}`;
}
