import chalk from 'chalk';
import { distance } from 'fastest-levenshtein';
import wrapAnsi from 'wrap-ansi';
import type { Topic } from '../checks/check.ts';
import { topicsOfSymptom } from '../checks/symptoms.ts';
import { TOPICS, topicsOf } from '../checks/topics.ts';
import { toJson } from '../report/json.ts';
import { print } from '../report/terminal.ts';
import { readError } from '../session/api-error/api-error.ts';
import { Refusal } from '../session/refusal.ts';
import type { Args, ExitStatus } from './definitions.ts';

const LABEL_WIDTH = 11;

function field(label: string, text: string): string[] {
  const width = Math.min(process.stdout.columns ?? 100, 100) - LABEL_WIDTH - 1;
  // A command stays on one line, to be copied.
  const unbreakable = text.replace(/`(cdce|claude) [^`]*`/g, (command) => command.replaceAll(' ', '\u00a0'));
  const lines = wrapAnsi(unbreakable, Math.max(width, 20)).replaceAll('\u00a0', ' ').split('\n');
  return lines.map((line, at) => chalk.dim((at ? '' : `  ${label}`).padEnd(LABEL_WIDTH)) + line);
}

const section = ({ id, summary, cause, repair, clients }: Topic) => [
  `${chalk.bold(id)}  ${summary}`,
  ...field('Cause', cause),
  ...field('Repair', repair),
  ...field('Clients', clients),
];

function unknown(text: string): Refusal {
  const near = TOPICS.filter(({ id }) => text.length < 40 && (id.includes(text) || distance(id, text) <= 3));
  return new Refusal(
    near.length
      ? `there is no check "${text}". Near matches:`
      : 'cdce does not know that error or symptom. `cdce doctor` may still find its cause, and `cdce explain` lists the checks',
    near.map(({ id }) => id),
  );
}

function topicsFor(text: string): Topic[] {
  const error = readError(text);
  const known = topicsOf(error);
  return known.length ? known : topicsOfSymptom(error.text);
}

export async function run({ words = [], json }: Args<'explain'>): Promise<ExitStatus> {
  const text = words.join(' ').trim();
  const named = TOPICS.filter(({ id }) => !text || id === text);
  const topics = named.length ? named : topicsFor(text);
  const [first, ...others] = topics;
  if (!first) throw unknown(text);
  if (json)
    print([
      toJson({
        topics: topics.map(({ id, summary, cause, repair, clients, ...rest }) => ({
          id,
          summary,
          cause,
          repair,
          clients,
          isCheck: 'find' in rest,
        })),
      }),
    ]);
  else if (!text) print(topics.map(({ id, summary }) => `${chalk.bold(id.padEnd(18))} ${summary}`));
  else print([...section(first), ...others.flatMap((topic) => ['', chalk.dim('It can also be:'), ...section(topic)])]);
  return 0;
}
