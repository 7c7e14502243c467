import chalk from 'chalk';
import type { Carried, ChatSummary, Conversion, ProjectSummary } from '../api.ts';
import { groupBy } from '../session/groups.ts';
import { count, number, preview, size } from '../session/text/words.ts';
import { companionDir, configDirOf, stemOf } from '../store/layout.ts';
import { firstResumeCommand } from './commands.ts';
import { advice } from './findings.ts';
import { inert, shellWord } from './inert.ts';
import { DRY_RUN } from './phrases.ts';

const NOUNS: Record<keyof Carried, string> = {
  messages: 'message',
  toolCalls: 'tool call',
  artifacts: 'artifact',
  attachments: 'attachment',
  images: 'image',
  documents: 'PDF',
  citations: 'citation',
  thinking: 'thinking block',
};
const FILE_KINDS = new Set(['file', 'image', 'PDF', 'attachment', 'project document']);
const MOST_BRANCHES = 5;

const pluralOf = (noun: string) => `${noun.replace(/ry$/, 'rie')}s`;
const row = (label: string, text: string) => `  ${chalk.dim(label.padEnd(9))} ${inert(text)}`;

function commandFor({ path, sessionId, cwd }: Conversion): string {
  return configDirOf(path) && stemOf(path) === sessionId
    ? firstResumeCommand(sessionId, cwd)
    : `claude -r ${shellWord(path)}`;
}

function storedRows({ stored, path }: Conversion): string[] {
  const kinds = groupBy(stored, ({ what }) => what);
  const rows = Array.from(kinds, ([what, files]) => {
    const names = preview(files.map(({ name }) => name.replace(/^\/.*\//, '')).join(', '), 80);
    return row(
      'stored',
      `${count(files.length, what)} (${names}), ${size(files.reduce((sum, { bytes }) => sum + bytes, 0))}`,
    );
  });
  return rows.length ? [...rows, row('', `in ${companionDir(path)}`)] : [];
}

export function conversionReport(result: Conversion, isDryRun: boolean): string[] {
  const { title, carried, leftOut, branches, tokens, transcript, archive, remarks, outcome, path } = result;
  const kinds = Object.entries(NOUNS) as [keyof Carried, string][];
  const isPoured = path === '-';
  const isUnchanged = outcome === 'unchanged';
  const account = [
    row('carried', kinds.flatMap(([key, noun]) => (carried[key] ? count(carried[key], noun) : [])).join(', ')),
    ...(result.project ? [row('project', result.project)] : []),
    ...storedRows(result),
    ...leftOut.map(({ what, count: amount, names, reason }) =>
      row(
        'left out',
        `${count(amount, what, pluralOf(what))}${names.length ? ` (${preview(names.join(', '), 80)})` : ''}: ${reason}`,
      ),
    ),
    ...(branches.length
      ? [row('left out', `${count(branches.length, 'other branch', 'other branches')}; --branch ID takes one instead:`)]
      : []),
    ...branches
      .slice(0, MOST_BRANCHES)
      .map(({ id, messages, lastPrompt }) => row('', `  ${id}  ${count(messages, 'message')}  ${lastPrompt}`)),
    row(
      'size',
      transcript
        ? `about ${number(tokens.chat)} tokens, over the budget; a shortened form is sent, about ${number(tokens.sent)}`
        : `about ${number(tokens.sent)} tokens`,
    ),
    ...(transcript ? [row('in full', transcript)] : []),
  ];
  return [
    chalk.bold(inert(title)),
    ...(isUnchanged ? [] : account),
    ...remarks.map((remark) => row('note', remark)),
    ...(archive ? [row('archive', archive)] : []),
    row(isUnchanged ? 'unchanged' : isDryRun ? 'would be' : outcome, isPoured ? 'on stdout' : path),
    ...(isDryRun ? ['', DRY_RUN] : isPoured ? [] : ['', advice('To resume', commandFor(result))]),
  ];
}

export function batchRow({ outcome, sessionId, title, transcript, leftOut }: Conversion): string {
  const missing = leftOut.reduce((sum, entry) => sum + (FILE_KINDS.has(entry.what) ? entry.count : 0), 0);
  const notes = [transcript && 'shortened to fit', missing && `${count(missing, 'file')} left out`]
    .filter(Boolean)
    .join(', ');
  return `${outcome.padEnd(9)}  ${chalk.dim(sessionId)}  ${inert(preview(title))}${notes && chalk.dim(`  (${notes})`)}`;
}

export const chatRow = ({ id, updated, bytes, title }: ChatSummary) =>
  `${chalk.dim(id)}  ${(updated ?? '').slice(0, 10).padEnd(10)}  ${size(bytes).padStart(8)}  ${inert(preview(title, 100))}`;

export function projectRows(projects: readonly ProjectSummary[]): string[] {
  const rows = projects.map(
    ({ id, name, documents }) =>
      `${chalk.dim(id ? inert(id) : '')}  ${count(documents, 'document').padStart(20)}  ${inert(preview(name, 100))}`,
  );
  return rows.length
    ? ['', ...rows, '', `${count(rows.length, 'project')}; --project NAME attaches one to a chat.`]
    : [];
}
