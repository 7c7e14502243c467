import { closest, distance } from 'fastest-levenshtein';
import type { Argv } from 'yargs';
import { Parser } from 'yargs/helpers';
import { Refusal } from '../session/refusal.ts';

const LISTS = new Set(['_', '--', 'targets', 'inputs', 'words', 'only', 'ignore', 'chat', 'drop-media', 'dropMedia']);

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

const optionsOf = (cli: object) => (cli as { getOptions(): { key: object } }).getOptions();

/** Fills a positional argument from yargs' parser alone: its commands drop a lone `-`, and leave out the words after `--`. */
export const takingAnyWord = <T>(cli: Argv<T>, name: string): Argv<T> =>
  cli.middleware((args: Record<string, unknown>) => {
    const configuration = { ...PARSING, 'populate--': false };
    const [command, ...words] = Parser(process.argv.slice(2), { ...optionsOf(cli), configuration })._;
    if (process.argv.includes('--get-yargs-completions')) return;
    if (LISTS.has(name)) args[name] = words.length ? words : undefined;
    else if (words.length > 1) throw usageError(`Unknown argument: "${words[1]}"`, String(command), cli);
    else args[name] = words[0];
  }, true);

/** Read apart from the command's own options, since it has to hold when those are refused. */
export function asksForJson(words: string[]): boolean {
  const { json, format } = Parser(words, { boolean: ['json'], configuration: { 'duplicate-arguments-array': false } });
  return json === true || format === 'json';
}

/** yargs suggests commands for a typo, but not options. */
export function usageError(message: string, command: string | undefined, cli: object): Refusal {
  const options = Object.keys(optionsOf(cli).key);
  const typo = /^Unknown arguments?: ([\w-]+)/.exec(message)?.[1];
  const near = typo && options.length ? closest(typo, options) : undefined;
  const hint = typo && near && distance(typo, near) <= 2 ? `. Did you mean --${near}?` : '';
  const help = command && /^[a-z-]+$/.test(command) && options.length > 3 ? `cdce ${command} --help` : 'cdce --help';
  const problem = message.startsWith('Did you mean')
    ? `there is no command "${command}". ${message}`
    : message.replace(/\s+/g, ' ');
  return new Refusal(`${problem}${hint} (see \`${help}\`)`);
}
