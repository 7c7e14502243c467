import { closest, distance } from 'fastest-levenshtein';
import { Refusal } from '../session/refusal.ts';

/** yargs drops a lone `-` and keeps what follows `--` apart, so such words cross it behind this mark. */
const LITERAL = '\0';
const LISTS = new Set(['_', 'targets', 'inputs', 'words', 'only', 'ignore', 'chat', 'drop-media', 'dropMedia']);

export function markLiterals(words: string[]): string[] {
  const end = words.includes('--') ? words.indexOf('--') : words.length;
  return [
    ...words.slice(0, end).map((word) => (word === '-' ? LITERAL + word : word)),
    ...words.slice(end + 1).map((word) => LITERAL + word),
  ];
}

/** Also lets the last of a repeated option win. */
export function unmark(args: Record<string, unknown>) {
  const plain = (value: unknown) => (typeof value === 'string' && value.startsWith(LITERAL) ? value.slice(1) : value);
  for (const [key, value] of Object.entries(args)) {
    args[key] = !Array.isArray(value) ? plain(value) : LISTS.has(key) ? value.map(plain) : plain(value.at(-1));
  }
}

/** yargs suggests commands for a typo, but not options. */
export function usageError(message: string, command: string | undefined, options: string[]): Refusal {
  const typo = /^Unknown arguments?: ([\w-]+)/.exec(message)?.[1];
  const near = typo && options.length ? closest(typo, options) : undefined;
  const hint = typo && near && distance(typo, near) <= 2 ? `. Did you mean --${near}?` : '';
  const help = command && /^[a-z-]+$/.test(command) && options.length > 3 ? `cdce ${command} --help` : 'cdce --help';
  const problem = message.startsWith('Did you mean')
    ? `there is no command "${command}". ${message}`
    : message.replace(/\s+/g, ' ');
  return new Refusal(`${problem}${hint} (see \`${help}\`)`);
}
