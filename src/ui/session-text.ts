import chalk from 'chalk';
import wrapAnsi from 'wrap-ansi';
import type { Branch, Finding, ListedBackup, RepairResult, Subject, WithSubagents } from '../api.ts';
import type { Inspection } from '../operations/inspect.ts';
import { effectOf, stoppedRows } from '../report/changes.ts';
import { age, cell, localTime } from '../report/columns.ts';
import { moveCommandFor, resumeCommandFor } from '../report/commands.ts';
import { diffRows } from '../report/diff.ts';
import { branchText, bySeverity, isFault, placeOf, SEVERITY_COLORS } from '../report/findings.ts';
import { inert } from '../report/inert.ts';
import { count, number, shortId } from '../session/text/words.ts';
import { chainDrawing, contextDrawing } from './drawings.ts';

const INDENT = ' '.repeat(9);
const MOST_ENTRIES = 200;

export const wrapped = (text: string, width: number, indent = '') =>
  wrapAnsi(text, Math.max(20, width - indent.length), { hard: true })
    .split('\n')
    .map((line) => indent + line);

function entries<T>(items: readonly T[], render: (item: T) => string[]): string[] {
  const more = items.length - MOST_ENTRIES;
  return [
    ...items.slice(0, MOST_ENTRIES).flatMap(render),
    ...(more > 0 ? [chalk.dim(`and ${number(more)} more`)] : []),
  ];
}

const entry = (mark: string, { check, line, message }: Pick<Finding, 'check' | 'line' | 'message'>, width: number) => [
  `${mark}${chalk.bold(check)}  ${chalk.dim(placeOf(line))}`,
  ...wrapped(inert(message), width, INDENT),
];

const findingLines = (findings: readonly Finding[], width: number) =>
  entries(bySeverity(findings), (finding) =>
    entry(SEVERITY_COLORS[finding.severity](finding.severity.padEnd(INDENT.length)), finding, width),
  );

const subagentHeading = ({ id = '' }: Subject) => ['', chalk.bold(`Subagent ${inert(id)}`)];

/** A command is never wrapped or cut. One that does not fit is printed when the screen closes. */
function resumeLines(inspection: Inspection, width: number): string[] {
  const move = moveCommandFor(inspection);
  const command = inspection.messages?.total ? (move ?? resumeCommandFor(inspection)) : undefined;
  if (!command) return [];
  const fits = cell(command, width - INDENT.length).startsWith(command);
  const otherwise = move ? 'the command is printed when you quit' : `press ${chalk.cyan('r')}`;
  return ['', chalk.dim((move ? 'Move' : 'Resume').padEnd(INDENT.length)) + (fits ? chalk.cyan(command) : otherwise)];
}

export function overviewLines(inspection: Inspection, width: number): string[] {
  const { findings, verdict, messages, subagents } = inspection;
  return [
    ...(messages?.total ? [...chainDrawing(inspection, width), ...contextDrawing(inspection, width), ''] : []),
    ...(verdict === 'healthy'
      ? [chalk.green(messages?.total ? '✓ This session will resume whole.' : 'There is nothing to resume.')]
      : []),
    ...findingLines(findings, width),
    ...subagents
      .filter((subagent) => subagent.verdict !== 'healthy')
      .flatMap((subagent) => [
        ...subagentHeading(subagent),
        ...(subagent.failure ? wrapped(chalk.red(inert(subagent.failure)), width) : []),
        ...findingLines(subagent.findings.filter(isFault), width),
      ]),
    ...resumeLines(inspection, width),
  ];
}

const changeLines = ({ changes, diff = [] }: RepairResult, width: number): string[] => [
  ...entries(changes, (change) => [
    ...entry(chalk.yellow('change'.padEnd(INDENT.length)), change, width),
    ...wrapped(chalk.green(`→ ${inert(change.action)}`), width, INDENT),
    ...stoppedRows(change).flatMap((row) => wrapped(chalk.yellow(row), width, INDENT)),
  ]),
  ...diffRows(diff, width),
];

/** Empty where nothing would change. */
export function previewLines(result: WithSubagents<RepairResult>, width: number): string[] {
  const changed = result.subagents?.filter(({ changes }) => changes.length) ?? [];
  return [
    ...(result.changes.length ? [...wrapped(effectOf(result, true), width), '', ...changeLines(result, width)] : []),
    ...changed.flatMap((subagent) => [...subagentHeading(subagent), ...changeLines(subagent, width)]),
  ];
}

export function undoLines({ command, time = '', sessions }: ListedBackup): string[] {
  const made = Date.parse(time);
  const ago = age(made) === 'now' ? 'just now' : `${age(made)} ago`;
  return [
    chalk.bold(
      `Take back the last ${inert(command)}${sessions.length > 1 ? `, of ${count(sessions.length, 'session')}` : ''}?`,
    ),
    ...(time ? [`It was made on ${localTime(made)} (${ago}).`] : []),
    'Anything said in the session since then is kept.',
  ];
}

export const branchRow = (branch: Branch, width: number) =>
  `${inert(shortId(branch.id))}  ${branch.isLive ? chalk.green('live') : '    '}  ${count(branch.messages, 'message').padEnd(14)} ${cell(branchText(branch), Math.max(10, width - 34))}`;
