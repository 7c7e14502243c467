import chalk from 'chalk';
import type { Change, RepairResult } from '../api.ts';
import { count, number, size } from '../session/text/words.ts';
import { type Namer, resumeCommandFor } from './commands.ts';
import { advice, aligner, capped, findingRows, fixAdvice, heading, isFault, otherAdvice } from './findings.ts';
import { inert } from './inert.ts';
import { DRY_RUN } from './phrases.ts';

const MOST_LINES_NAMED = 6;

/** What a change takes from the conversation, and why. */
export const stoppedRows = ({ stopped = [] }: Change) =>
  stopped.map(({ reason, lines }) => {
    const named = lines.length > MOST_LINES_NAMED ? `${lines[0]} to ${lines.at(-1)}` : lines.join(', ');
    return `takes from ${count(lines.length, 'message')} (${lines.length > 1 ? 'lines' : 'line'} ${named}): ${inert(reason)}`;
  });

/** A dry run shows every change; a real one, the first few of each kind. */
export function changeRows(changes: readonly Change[], isDryRun: boolean): string[] {
  const align = aligner(changes);
  const verb = isDryRun ? chalk.yellow('would') : chalk.green('done ');
  const render = (change: Change) => [
    `  ${verb}  ${align(change)}  ${inert(change.message)} ${chalk.dim('→')} ${inert(change.action)}`,
    ...stoppedRows(change).map((row) => `         ${chalk.yellow(row)}`),
  ];
  return capped(changes, render, isDryRun ? Number.POSITIVE_INFINITY : undefined);
}

export function effectOf({ before, after, freedBytes = 0 }: RepairResult, isDryRun: boolean): string {
  if (!before || !after) return '';
  const sends = `A resume ${isDryRun ? 'would send' : 'now sends'} ${count(after.messages, 'message')} (before: ${number(before.messages)})`;
  const tokens = `about ${number(after.tokens)} tokens (before: ${number(before.tokens)})`;
  return `${sends}, ${tokens}.${freedBytes > 0 ? ` ${isDryRun ? 'Would free' : 'Freed'} ${size(freedBytes)}.` : ''}`;
}

/** What a command that writes did to one file. `idle` says that it had nothing to do. */
export function changeReport(
  result: RepairResult,
  name: Namer,
  isDryRun: boolean,
  idle: string,
  details: readonly string[] = [],
  diffRows: readonly string[] = [],
): string[] {
  const { changes, findings, written, backup, remarks = [] } = result;
  const faults = findings.filter(isFault);
  const shown = findings.filter((finding) => isFault(finding) || finding.next);
  const current = written && !backup ? { ...result, path: written, id: undefined } : result;
  const resume = !faults.length && backup ? resumeCommandFor(result) : undefined;
  return [
    heading(result),
    ...changeRows(changes, isDryRun),
    ...findingRows(shown),
    ...diffRows,
    '',
    ...(details.length ? [...details, ''] : []),
    changes.length ? effectOf(result, isDryRun) : `${idle}; the file was not touched.`,
    ...remarks.map(inert),
    ...(isDryRun && changes.length ? [DRY_RUN] : []),
    ...(written && !backup ? [`Written to ${written === '-' ? 'stdout' : inert(written)}`] : []),
    ...(backup ? [advice('To take it back', `cdce undo ${name(result)}`)] : []),
    ...otherAdvice({ ...current, findings: shown }, name, true),
    ...fixAdvice(faults, `cdce fix ${name(current)}`),
    ...(resume ? [advice('To resume', resume)] : []),
  ];
}
