import { closest, distance } from 'fastest-levenshtein';
import type { Argv } from 'yargs';
import { Parser } from 'yargs/helpers';
import { Refusal } from '../session/refusal.ts';

const LISTS = new Set(['_', 'targets', 'inputs', 'words', 'only', 'ignore', 'chat', 'drop-media', 'dropMedia']);

export const PARSING = {
  'greedy-arrays': false,
  'parse-positional-numbers': false,
  'dot-notation': false,
  'populate--': true,
};

/** yargs gathers the values of a repeated option; where only one is meant, the last wins. */
export function lastWins(args: Record<string, unknown>): void {
  for (const [key, value] of Object.entries(args))
    if (Array.isArray(value) && !LISTS.has(key)) args[key] = value.at(-1);
}

/** Lets a positional argument take the words after `--`, and a lone `-`, which yargs otherwise drops. */
export function takingAnyWord<T>(cli: Argv<T>, name: string): Argv<T> {
  const isList = LISTS.has(name);
  const gather = (args: Record<string, unknown> & { _: unknown[] }) => {
    const [given, rest] = [[args[name] ?? []].flat(), [args['--'] ?? []].flat()];
    const stray = isList ? given.find((word) => /^-\D/.test(String(word))) : [...given, ...rest][1];
    if (stray !== undefined && !process.argv.includes('--get-yargs-completions'))
      throw usageError(`Unknown argument: ${String(stray).replace(/^-+/, '')}`, String(args._[0]), cli);
    if (rest.length) args[name] = isList ? [...given, ...rest] : rest[0];
  };
  const taking = isList ? cli.parserConfiguration({ ...PARSING, 'unknown-options-as-args': true }) : cli.nargs(name, 1);
  return taking.middleware(gather, true);
}

/** Read apart from the command's own options, since it has to hold when those are refused. */
export function asksForJson(words: string[]): boolean {
  const { json, format } = Parser(words, { boolean: ['json'], configuration: { 'duplicate-arguments-array': false } });
  return json === true || format === 'json';
}

/** yargs suggests commands for a typo, but not options. */
export function usageError(message: string, command: string | undefined, cli: object): Refusal {
  const options = Object.keys((cli as { getOptions(): { key: object } }).getOptions().key);
  const typo = /^Unknown arguments?: ([\w-]+)/.exec(message)?.[1];
  const near = typo && options.length ? closest(typo, options) : undefined;
  const hint = typo && near && distance(typo, near) <= 2 ? `. Did you mean --${near}?` : '';
  const help = command && /^[a-z-]+$/.test(command) && options.length > 3 ? `cdce ${command} --help` : 'cdce --help';
  const problem = message.startsWith('Did you mean')
    ? `there is no command "${command}". ${message}`
    : message.replace(/\s+/g, ' ');
  return new Refusal(`${problem}${hint} (see \`${help}\`)`);
}
