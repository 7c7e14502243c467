import { closest, distance } from 'fastest-levenshtein';
import type { Argv } from 'yargs';
import { Parser } from 'yargs/helpers';
import { Refusal } from '../session/refusal.ts';
import { unknownCommand } from './unknown-command.ts';

const LISTS = new Set([
  '_',
  '--',
  'targets',
  'inputs',
  'words',
  'only',
  'ignore',
  'chat',
  'text',
  'drop-media',
  'dropMedia',
]);

const BARE_VERSION =
  "here --version sets the client version that is stamped on lines, and needs a value such as 2.1.114; `cdce --version` prints cdce's own";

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

/** None once a command has been recognised, since none has commands of its own. */
const commandsOf = (cli: object) =>
  (cli as { getInternalMethods(): { getCommandInstance(): { getCommands(): string[] } } })
    .getInternalMethods()
    .getCommandInstance()
    .getCommands();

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

/** yargs suggests no option for a typo, and any command, also one that writes. */
export function usageError(message: string, command: string | undefined, cli: object): Refusal {
  const commands = commandsOf(cli);
  if (command && !command.startsWith('-') && commands.length && !commands.includes(command))
    return new Refusal(`${unknownCommand(command, commands)} (see \`cdce --help\`)`);
  const options = Object.keys(optionsOf(cli).key);
  const typo = /^Unknown arguments?: ([\w-]+)/.exec(message)?.[1];
  const near = typo && options.length ? closest(typo, options) : undefined;
  const hint = typo && near && distance(typo, near) <= 2 ? `. Did you mean --${near}?` : '';
  const dashes =
    typo && /^(find|list|ls)$/.test(command ?? '')
      ? `${hint ? '' : '.'} To search for a word that starts with a dash, put \`--\` before it`
      : '';
  const help = command && /^[a-z-]+$/.test(command) && options.length > 3 ? `cdce ${command} --help` : 'cdce --help';
  const problem = message.endsWith('following: version') ? BARE_VERSION : message.replace(/\s+/g, ' ');
  return new Refusal(`${problem}${hint}${dashes} (see \`${help}\`)`);
}
