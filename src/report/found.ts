import chalk from 'chalk';
import type { DiskUse, FindResult, FoundSession, Match } from '../api.ts';
import { totalBytes } from '../operations/find/find.ts';
import type { Term } from '../session/search/query.ts';
import { placesOf } from '../session/search/snippet.ts';
import { count, number, size } from '../session/text/words.ts';
import { isAgentFile } from '../store/layout.ts';
import { age, cell, projectName, widest } from './columns.ts';
import { moveCommandFor, type Namer, resumeCommandFor } from './commands.ts';
import { advice } from './findings.ts';
import { inertPassage } from './inert.ts';

/** A longer name runs over its column, since it would not work if it were cut. */
const MOST_ID_WIDTH = 16;
const ROLES = { user: 'you', assistant: 'Claude', title: 'title', tool: 'tool' };
const FATES: Record<string, string> = { compacted: 'compacted', rewound: 'rewound', hidden: 'cut off by damage' };

export const withResumeCommands = (result: FindResult): FindResult => ({
  ...result,
  sessions: result.sessions.map((session) => ({
    ...session,
    resume: session.bytes ? resumeCommandFor(session) : undefined,
  })),
});

/** A line of text that is safe to print, with stretches of it marked. */
export function highlighted(text: string, places: readonly [number, number][], mark = chalk.bold.yellow): string {
  let [result, from] = ['', 0];
  for (const [start, end] of places) {
    result += text.slice(from, start) + mark(text.slice(start, end));
    from = end;
  }
  return result + text.slice(from);
}

export function matchRow(
  { role, snippet, fate = 'sent' }: Omit<Match, 'line'>,
  terms: readonly Term[],
  width: number,
): string {
  const label = `${[ROLES[role], FATES[fate]].filter(Boolean).join(', ')}: `;
  const shown = cell(snippet, Math.max(20, width - label.length), inertPassage).trimEnd();
  return (FATES[fate] ? chalk.magenta : chalk.dim)(label) + highlighted(shown, placesOf(shown, terms));
}

const extras = ({ sideBytes, backupBytes }: DiskUse) =>
  [sideBytes && `${size(sideBytes)} in side folders`, backupBytes && `${size(backupBytes)} in cdce's backups`].filter(
    Boolean,
  );

function totals({ total, sessions, disk }: FindResult): string {
  const shown = sessions.length < total ? `; ${number(sessions.length)} shown, and --limit 0 shows all` : '';
  const amount = `${count(total, 'session')}${shown}.`;
  if (!disk) return amount;
  const parts = `${size(disk.bytes)} in sessions, ${size(disk.sideBytes)} in side folders, ${size(disk.backupBytes)} in cdce's backups`;
  return `${amount} ${size(totalBytes(disk))} in all:\n${parts}.`;
}

export const titleOf = ({ title, bytes, path }: Pick<FoundSession, 'title' | 'bytes' | 'path'>) =>
  `${isAgentFile(path) ? 'subagent: ' : ''}${title ?? (bytes ? '(no title)' : '(empty)')}`;

/** A row for each session. One that matched has its best match and its command below. */
export function foundReport(result: FindResult, terms: readonly Term[], name: Namer, isBySize: boolean): string[] {
  const { sessions } = result;
  const width = process.stdout.columns ?? 160;
  const projects = widest(
    sessions.map(({ project }) => projectName(project)),
    16,
  );
  const names = sessions.map(name);
  const ids = widest(
    names.filter(({ length }) => length <= MOST_ID_WIDTH),
    MOST_ID_WIDTH,
  );
  const titles = widest(sessions.map(titleOf), Math.min(70, Math.max(20, width - projects - ids - 21)));
  const rows = sessions.flatMap((session, at) => {
    const { project, modified = '', bytes, disk, matches, matchCount, resume } = session;
    const details = `${cell(projectName(project), projects)}  ${age(Date.parse(modified)).padStart(4)}  ${size(disk && isBySize ? totalBytes(disk) : bytes).padStart(8)}`;
    const title = cell(titleOf(session), titles);
    const row = `${chalk.dim(names[at]?.padEnd(ids))}  ${terms.length ? chalk.bold(title) : title}  ${chalk.dim(details)}`;
    const sides =
      disk && isBySize && extras(disk).length ? [chalk.dim(`          with ${extras(disk).join(', ')}`)] : [];
    const [best] = matches;
    if (!best) return [row, ...sides];
    const command = resume ?? moveCommandFor(session);
    const more = matchCount > 1 ? `  +${number(matchCount - 1)} more` : '';
    return [
      row,
      ...sides,
      `  ${matchRow(best, terms, width - more.length - 3)}${chalk.dim(more)}`,
      ...(command ? [`  ${resume ? '' : 'Its folder is gone:  '}${chalk.cyan(command)}`] : []),
      '',
    ];
  });
  const [first] = sessions;
  const [match] = first?.matches ?? [];
  const flags = [match?.fate === 'rewound' && ' --branches', match?.role === 'tool' && ' --tools']
    .filter(Boolean)
    .join('');
  const target = first && match ? name(match.path ? { path: match.path, bytes: 0 } : first) : 'ID';
  return [
    ...rows,
    ...(match ? [] : ['']),
    totals(result),
    advice(`To read ${match ? (sessions.length > 1 ? 'the first' : 'it') : 'one'}`, `cdce show ${target}${flags}`),
  ];
}
