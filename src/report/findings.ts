import chalk from 'chalk';
import type { Branch, Diagnosis, Finding, Subject } from '../api.ts';
import { isUuid } from '../session/record/ids.ts';
import { count, number, preview, shortId, size } from '../session/text/words.ts';
import { moveCommandFor, type Namer } from './commands.ts';
import { inert } from './inert.ts';

export const SEVERITY_COLORS = { error: chalk.red, warning: chalk.yellow, note: chalk.dim };
const RANK = { error: 0, warning: 1, note: 2 };
const MOST_PER_CHECK = 5;

export const placeOf = (line: number | null) => (line === null ? '' : `line ${line}`);
export const displayId = ({ id = '', path = '' }: Subject) => (isUuid(id) ? shortId(id) : path);
export const bySeverity = (findings: readonly Finding[]) =>
  findings.toSorted((a, b) => RANK[a.severity] - RANK[b.severity]);
export const isFault = ({ severity }: Finding) => severity !== 'note';

export const heading = (subject: Subject & Pick<Diagnosis, 'isCurrent'>) =>
  [
    subject.title && chalk.bold(inert(preview(subject.title, 70))),
    chalk.dim(inert(displayId(subject))),
    chalk.dim(size(subject.bytes)),
    subject.isCurrent && chalk.cyan('(current)'),
  ]
    .filter(Boolean)
    .join('  ');

/** The first few rows of each check; the rest are counted. */
export function capped<T extends { check: string }>(
  items: readonly T[],
  render: (item: T) => string[],
  most = MOST_PER_CHECK,
): string[] {
  const seen = new Map<string, number>();
  const rows = items.flatMap((item) => {
    seen.set(item.check, (seen.get(item.check) ?? 0) + 1);
    return (seen.get(item.check) ?? 0) > most ? [] : render(item);
  });
  const more = [...seen].filter(([, total]) => total > most);
  return [
    ...rows,
    ...more.map(([check, total]) => chalk.dim(`  and ${number(total - most)} more of ${check}; --json lists them all`)),
  ];
}

/** Lines up the check and the place of each row. */
export function aligner(items: readonly { check: string; line: number | null }[]) {
  const widthOf = (pick: (item: (typeof items)[number]) => string) =>
    items.reduce((max, item) => Math.max(max, pick(item).length), 0);
  const [checks, places] = [widthOf((item) => item.check), widthOf((item) => placeOf(item.line))];
  return (item: (typeof items)[number]) =>
    `${item.check.padEnd(checks)}  ${chalk.dim(placeOf(item.line).padEnd(places))}`;
}

/** Branches often end on the same words, so each is shown by where it differs. */
export const branchText = ({ line, opening, lastPrompt }: Branch) =>
  `${line ? `from line ${line}: ` : ''}${opening ?? lastPrompt ?? ''}`;

const branchRows = ({ branches = [] }: Finding) =>
  branches.map((branch) =>
    `      ${inert(shortId(branch.id))}  ${branch.isLive ? 'live ' : '     '} ${count(branch.messages, 'message').padEnd(14)} ${chalk.dim(inert(branchText(branch)))}`.trimEnd(),
  );

export function findingRows(findings: readonly Finding[]): string[] {
  const align = aligner(findings);
  const width = findings.some(({ severity }) => severity === 'warning') ? 7 : 5;
  return capped(bySeverity(findings), (finding) => [
    `  ${SEVERITY_COLORS[finding.severity](finding.severity.padEnd(width))}  ${align(finding)}  ${inert(finding.message)}`,
    ...branchRows(finding),
  ]);
}

export function tally(findings: readonly Finding[]): string {
  const of = (severity: string) => findings.filter((finding) => finding.severity === severity).length;
  return ['error', 'warning'].flatMap((severity) => (of(severity) ? count(of(severity), severity) : [])).join(', ');
}

export const advice = (text: string, command: string) => `${text}:  ${chalk.cyan(command)}`;

/** The commands that findings call for, besides a plain `fix`. */
export function otherAdvice(report: Diagnosis, name: Namer, withNotes: boolean): string[] {
  const rows = report.findings.flatMap((finding) => {
    const { check, next, repair, fixable } = finding;
    if (fixable)
      return next && withNotes
        ? advice(`Or, to choose for ${check}`, `cdce ${next.replace('TARGET', () => name(report))}`)
        : [];
    if (!(withNotes || isFault(finding))) return [];
    const move = check === 'missing-folder' && moveCommandFor(report);
    if (move) return advice('To give it a folder again', move);
    const command = next ?? (repair ? `fix TARGET --only ${check}` : isFault(finding) ? `explain ${check}` : undefined);
    return command
      ? advice(
          isFault(finding) ? `For ${check}` : `Optional, for ${check}`,
          `cdce ${command.replace('TARGET', () => name(report))}`,
        )
      : [];
  });
  return [...new Set(rows)];
}

/** Ends a report: how many faults there are, and the command that repairs them. */
export function fixAdvice(findings: readonly Finding[], command: string): string[] {
  const faults = findings.filter(isFault);
  const fixable = faults.filter((finding) => finding.fixable).length;
  if (!fixable) return [];
  const share = fixable < faults.length ? `${number(fixable)} ` : (['', 'both '][fixable - 1] ?? 'all ');
  return [advice(`${tally(faults)}, ${share}repairable`, command)];
}
