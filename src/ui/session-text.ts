import chalk from 'chalk';
import wrapAnsi from 'wrap-ansi';
import type { Branch, Finding, RepairResult } from '../api.ts';
import type { Inspection } from '../operations/inspect.ts';
import { effectOf, stoppedRows } from '../report/changes.ts';
import { cell } from '../report/columns.ts';
import { resumeCommandFor } from '../report/commands.ts';
import { branchText, bySeverity, placeOf, SEVERITY_COLORS } from '../report/findings.ts';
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

export function overviewLines(inspection: Inspection, width: number): string[] {
  const { findings, verdict, messages } = inspection;
  const resume = messages?.total ? resumeCommandFor(inspection) : undefined;
  const listed = entries(bySeverity(findings), (finding) =>
    entry(SEVERITY_COLORS[finding.severity](finding.severity.padEnd(INDENT.length)), finding, width),
  );
  return [
    ...(messages?.total ? [...chainDrawing(inspection, width), ...contextDrawing(inspection, width), ''] : []),
    ...(verdict === 'healthy'
      ? [chalk.green(messages?.total ? '✓ This session will resume whole.' : 'There is nothing to resume.')]
      : []),
    ...listed,
    ...(resume
      ? [
          '',
          ...wrapped(chalk.cyan(resume), width, INDENT).map((line, row) =>
            row ? line : chalk.dim('Resume'.padEnd(INDENT.length)) + line.trimStart(),
          ),
        ]
      : []),
  ];
}

export const previewLines = (result: RepairResult, width: number): string[] => [
  ...wrapped(effectOf(result, true), width),
  '',
  ...entries(result.changes, (change) => [
    ...entry(chalk.yellow('change'.padEnd(INDENT.length)), change, width),
    ...wrapped(chalk.green(`→ ${inert(change.action)}`), width, INDENT),
    ...stoppedRows(change).flatMap((row) => wrapped(chalk.yellow(row), width, INDENT)),
  ]),
];

export const branchRow = (branch: Branch, width: number) =>
  `${inert(shortId(branch.id))}  ${branch.isLive ? chalk.green('live') : '    '}  ${count(branch.messages, 'message').padEnd(14)} ${cell(branchText(branch), Math.max(10, width - 34))}`;
