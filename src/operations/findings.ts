import type { Change, Finding, Verdict } from '../api.ts';
import type { Revision } from '../engine/rounds.ts';
import type { Found } from '../engine/step.ts';
import type { Line } from '../session/record/line.ts';
import type { Session } from '../session/resume/session.ts';
import { count, number } from '../session/text/words.ts';

type Numbering = (line: Line) => number;

const byLine = <T extends { line: number | null }>(items: T[]) => items.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));

const withCost = ({ message, forgets }: Found, total: number) =>
  forgets
    ? `${message}; resume would forget ${number(Math.min(forgets, total))} of ${count(total, 'message')}`
    : message;

export function toFindings(
  found: readonly Found[],
  session: Session,
  numberOf: Numbering = (line) => session.numberOf(line),
): Finding[] {
  const total = found.some((problem) => problem.forgets) ? session.resumedMessages : 0;
  return byLine(
    found.map((problem) => {
      const { id, severity, line, repair, next, branches } = problem;
      const finding = {
        check: id,
        severity,
        line: line ? numberOf(line) : null,
        message: withCost(problem, total),
        fixable: Boolean(repair) && severity !== 'note',
      };
      return {
        ...finding,
        ...(repair && { repair: repair.action }),
        ...(next && { next }),
        ...(branches && { branches }),
      };
    }),
  );
}

/** In the order of repair, with the line numbers of the file as it was. */
export const toChanges = ({ repaired, session }: Revision): Change[] =>
  repaired.map(({ id, line, message, repair }) => ({
    check: id,
    line: line ? session.numberOf(line) : null,
    message,
    action: repair?.action ?? '',
  }));

export function verdictOf(findings: readonly Finding[]): Verdict {
  if (findings.some(({ severity }) => severity === 'error')) return 'error';
  return findings.some(({ severity }) => severity === 'warning') ? 'warning' : 'healthy';
}
