import chalk from 'chalk';
import { count, number, preview, size } from '../session/text/words.ts';
import { age, cell, projectName, widest } from './columns.ts';
import type { Namer } from './commands.ts';
import { type Group, VERDICTS } from './doctor.ts';
import { displayId, findingRows, fixAdvice, isFault, otherAdvice, tally } from './findings.ts';
import { inert } from './inert.ts';
import { lostRows } from './lost.ts';

const MOST_HEALTHY_ROWS = 15;
const MOST_EXPIRING_ROWS = 30;
const COLORS = { error: chalk.red, unreadable: chalk.red, warning: chalk.yellow, healthy: chalk.green };

const findingsOf = ({ files }: Group) => files.flatMap((file) => file.findings);
const timeOf = ({ main }: Group) => Date.parse(main.modified ?? '') || 0;
const titleOf = ({ main, files }: Group) =>
  `${main.isCurrent ? '(current) ' : ''}${main.subagentOf ? 'subagent: ' : ''}${main.title ?? '(no title)'}${files.length > 1 ? ` (+${count(files.length - 1, 'subagent')})` : ''}`;

function verdictOf(group: Group): string {
  const notes = group.main.findings.length;
  if (group.verdict === 'healthy') return notes ? `ok, ${count(notes, 'note')}` : 'ok';
  return tally(findingsOf(group)) || group.verdict;
}

function table(groups: Group[]): string[] {
  const ids = widest(
    groups.map(({ main }) => displayId(main)),
    8,
  );
  const projects = widest(
    groups.map(({ main }) => projectName(main.project)),
    16,
  );
  const titles = widest(groups.map(titleOf), Math.max(20, (process.stdout.columns ?? 120) - projects - 42));
  return groups.flatMap((group) => {
    const { main, files, verdict } = group;
    const id = displayId(main);
    const details = `${cell(projectName(main.project), projects)}  ${(main.modified ? age(timeOf(group)) : '').padStart(4)}  ${size(main.bytes).padStart(8)}`;
    const row = `${chalk.dim(cell(id.length > 8 ? (main.id ?? '') : id, ids))}  ${cell(titleOf(group), titles)}  ${chalk.dim(details)}  ${COLORS[verdict](verdictOf(group))}`;
    const faults = files.flatMap((file) => {
      const rows = findingRows(file.findings.filter(isFault).map((finding) => ({ ...finding, branches: undefined })));
      return rows.length && (file !== main || id.length > 8)
        ? [chalk.dim(`  ${inert(file.path ?? '')}`), ...rows]
        : rows;
    });
    return [row, ...faults];
  });
}

function expiring(groups: Group[]): string[] {
  const doomed = groups
    .filter(({ main }) => main.findings.some(({ check }) => check === 'retention'))
    .sort((a, b) => timeOf(a) - timeOf(b));
  if (!doomed.length) return [];
  return [
    '',
    `${chalk.dim('note')}  The client's cleanup deletes ${count(doomed.length, 'session')} within a week. To keep them, raise "cleanupPeriodDays" in settings.json:`,
    ...doomed
      .slice(0, MOST_EXPIRING_ROWS)
      .map(({ main }) => `  ${chalk.dim(inert(displayId(main)))}  ${inert(preview(main.title ?? '(no title)'))}`),
    ...(doomed.length > MOST_EXPIRING_ROWS
      ? [`  and ${number(doomed.length - MOST_EXPIRING_ROWS)} more; --json lists them all`]
      : []),
  ];
}

/** Many sessions at a glance, worst first. Notes are only counted, so that a real fault stands out. */
export function overview(groups: Group[], name: Namer, fixCommand: string): string[] {
  const sorted = groups.toSorted(
    (a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) || timeOf(b) - timeOf(a),
  );
  const troubled = sorted.filter(({ verdict }) => verdict !== 'healthy');
  const fine = sorted.filter(({ verdict }) => verdict === 'healthy');
  const listed = fine.filter(({ main }) => main.messages?.sent && !main.subagentOf).slice(0, MOST_HEALTHY_ROWS);
  const unlisted = fine.length - listed.length;
  const totals = VERDICTS.flatMap((verdict) => {
    const amount = sorted.filter((group) => group.verdict === verdict).length;
    return amount
      ? COLORS[verdict](
          `${number(amount)} ${{ error: 'with errors', unreadable: 'unreadable', warning: 'with warnings', healthy: 'healthy' }[verdict]}`,
        )
      : [];
  });
  const files = troubled.flatMap((group) => group.files);
  return [
    ...table([...troubled, ...listed]),
    ...(unlisted ? [chalk.dim(`and ${number(unlisted)} more, healthy or empty`)] : []),
    ...expiring(sorted),
    ...lostRows(
      sorted.flatMap(({ main }) => (main.findings.some(({ check }) => check === 'missing-folder') ? main : [])),
    ),
    '',
    `${count(groups.length, 'session')}: ${totals.join(', ')}.${listed.some(({ main }) => main.findings.length) ? chalk.dim(" `cdce doctor ID` shows a session's notes.") : ''}`,
    ...files.flatMap((file) => otherAdvice(file, name, false)),
    ...fixAdvice(
      files.flatMap((file) => file.findings),
      fixCommand,
    ),
  ];
}
