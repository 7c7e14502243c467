import chalk from 'chalk';
import type { Anonymized, FindingPlace } from '../api.ts';
import { count, size } from '../session/text/words.ts';
import { inert } from './inert.ts';

const MOST_ROWS = 10;

function rows(heading: string, findings: readonly FindingPlace[]): string[] {
  if (!findings.length) return [];
  const shown = findings.slice(0, MOST_ROWS);
  return [
    heading,
    ...shown.map(({ severity, check, line }) => `  ${severity}  ${check}${line ? `  line ${line}` : ''}`),
    ...(findings.length > shown.length ? [`  and ${findings.length - shown.length} more`] : []),
  ];
}

export function anonymizedRows({ written, bytes, findings, isFaithful, lost, gained, leftOut }: Anonymized): string[] {
  const same = findings.length
    ? rows(`It has the original's ${count(findings.length, 'finding')}, on the same lines:`, findings)
    : ['Like the original, it has no findings.'];
  return [
    `Wrote an anonymized copy${written ? ` to ${inert(written)}` : ''} (${size(bytes)}).`,
    ...(isFaithful ? same : [chalk.yellow("Its findings differ from the original's, so it may not show your fault.")]),
    ...rows('Only in the original:', lost),
    ...rows('Only in the copy:', gained),
    ...rows('Not in the copy, since they come from where the original lies:', leftOut.findings),
    ...(leftOut.subagents
      ? [`Not in the copy: ${count(leftOut.subagents, 'subagent file')}. Anonymize one by its path, if it matters.`]
      : []),
  ];
}
