import path from 'node:path';
import chalk from 'chalk';
import type { Diagnosis, Verdict } from '../api.ts';
import { count, number } from '../session/text/words.ts';
import { type Namer, resumeCommandFor } from './commands.ts';
import { advice, findingRows, fixAdvice, heading, isFault, otherAdvice } from './findings.ts';

/** A session's own file, and those of its subagents. */
export interface Group {
  main: Diagnosis;
  files: Diagnosis[];
  verdict: Verdict;
}

export const VERDICTS: readonly Verdict[] = ['error', 'unreadable', 'warning', 'healthy'];

export const worstVerdict = (files: readonly Diagnosis[]): Verdict =>
  VERDICTS.find((verdict) => files.some((file) => file.verdict === verdict)) ?? 'healthy';

/** The project folder that a file belongs to, from its own folder or from under `ID/subagents`. */
const sessionKey = ({ path: file = '', id, subagentOf }: Diagnosis) => {
  const [folder] = path.dirname(path.resolve(file)).split(`${path.sep}${subagentOf}${path.sep}subagents`);
  return `${folder}/${subagentOf ?? id}`;
};

export function groupBySession(reports: readonly Diagnosis[]): Group[] {
  const bySession = new Map<string, [Diagnosis, ...Diagnosis[]]>();
  for (const report of reports.toSorted((a, b) => Number(Boolean(a.subagentOf)) - Number(Boolean(b.subagentOf)))) {
    if (!bySession.get(sessionKey(report))?.push(report)) bySession.set(sessionKey(report), [report]);
  }
  return [...bySession.values()].map((files) => ({
    main: files[0],
    files,
    verdict: worstVerdict(files),
  }));
}

/** The full report on one session. */
export function sessionReport({ main, files }: Group, name: Namer, fixCommand: string): string[] {
  const subagents = files.slice(1);
  let rows = [heading(main), ...findingRows(main.findings)];
  for (const file of subagents)
    if (file.findings.some(isFault))
      rows = rows.concat(
        `subagent ${heading({ ...file, title: undefined })}`,
        findingRows(file.findings.filter(isFault)),
      );
  const findings = files.flatMap((file) => file.findings);
  const next = [...files.flatMap((file) => otherAdvice(file, name, file === main)), ...fixAdvice(findings, fixCommand)];
  if (findings.some(isFault)) return [...rows, '', ...next];

  const sent = main.messages?.sent ?? 0;
  const also = subagents.length ? ` (${count(subagents.length, 'subagent file')} checked too)` : '';
  const verdict = `${chalk.green('Healthy')}${also}. ${sent ? `A resume sends ${number(sent)} message${sent === 1 ? '' : 's'}` : 'There is nothing to resume'}`;
  const resume = sent ? resumeCommandFor(main) : undefined;
  return [...rows, '', ...next, resume ? advice(verdict, resume) : `${verdict}.`];
}
