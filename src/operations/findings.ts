import type { Change, Finding, Verdict } from '../api.ts';
import { accountOf } from '../engine/account.ts';
import type { Revision } from '../engine/revise.ts';
import type { Found } from '../engine/step.ts';
import type { Line } from '../session/record/line.ts';
import { countMessages } from '../session/resume/sent.ts';
import type { Session } from '../session/resume/session.ts';
import { count, number } from '../session/text/words.ts';

type Numbering = (line: Line) => number;

const byLine = <T extends { line: number | null }>(items: T[]) => items.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));

function describe({ message, forgets, withheld }: Found, total: number): string {
  const cost = forgets && `resume would forget ${number(Math.min(forgets, total))} of ${count(total, 'message')}`;
  return [message, cost, withheld && `cdce leaves it, since ${withheld}`].filter(Boolean).join('; ');
}

/** How many messages the conversation has, with those that are still hidden. */
export const wholeCount = (session: Session) =>
  countMessages(new Set([...session.resumed, ...accountOf(session).lost]));

export function toFindings(
  found: readonly Found[],
  session: Session,
  numberOf: Numbering = (line) => session.numberOf(line),
): Finding[] {
  const total = found.some((problem) => problem.forgets) ? wholeCount(session) : 0;
  return byLine(
    found.map((problem) => {
      const { id, severity, line, repair, next, branches } = problem;
      const finding = {
        check: id,
        severity,
        line: line ? numberOf(line) : null,
        message: describe(problem, total),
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
  repaired.map(({ id, line, message, repair, stopped }) => ({
    check: id,
    line: line ? session.numberOf(line) : null,
    message,
    action: repair?.action ?? '',
    ...(stopped && {
      stopped: [...stopped].map(([reason, lines]) => ({
        reason,
        lines: lines.map((each) => session.numberOf(each)).sort((a, b) => a - b),
      })),
    }),
  }));

export function verdictOf(findings: readonly Finding[]): Verdict {
  if (findings.some(({ severity }) => severity === 'error')) return 'error';
  return findings.some(({ severity }) => severity === 'warning') ? 'warning' : 'healthy';
}
