import path from 'node:path';
import type { Diagnosis } from '../api.ts';
import { ACTIVE } from '../session/text/controls.ts';
import { inert } from './inert.ts';

const LEVELS = { error: 'error', warning: 'warning', note: 'notice' };

const data = (text: string) => inert(text).replaceAll('%', '%25');
const property = (text: string) => text.replace(/[%:,\r\n]/g, encodeURIComponent).replace(ACTIVE, '\ufffd');

/** GitHub places an annotation by the path from the repository's root. */
function fileOf(file = ''): string {
  const relative = path.relative(process.env.GITHUB_WORKSPACE ?? '.', file);
  return property((relative.startsWith('..') ? file : relative).replaceAll(path.sep, '/'));
}

export const annotations = (reports: readonly Diagnosis[]): string[] =>
  reports.flatMap(({ path: file, findings, failure }) => [
    ...(failure ? [`::error file=${fileOf(file)},title=cdce::${data(failure)}`] : []),
    ...findings.map(
      ({ severity, line, check, message }) =>
        `::${LEVELS[severity]} file=${fileOf(file)},line=${line ?? 1},title=${check}::${data(message)}`,
    ),
  ]);
