import stringify from 'fast-json-stable-stringify';
import type { Context, Diagnosis, TrimResult } from '../api.ts';
import { Refusal } from '../session/refusal.ts';
import { masked } from '../session/secrets/mask.ts';
import { ACTIVE } from '../session/text/controls.ts';
import { describeFailure } from '../store/failure.ts';

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** One line, with keys in order, and with escapes for whatever a terminal or a CI log would act on. */
export const toJson = (value: unknown) =>
  stringify(value)
    .replace(ACTIVE, escaped)
    .replace(/#(?=#\[)/g, escaped);

/** What `--json` prints when a command cannot run. */
export const failureOf = (error: unknown) => ({
  failure: masked(describeFailure(error)),
  details: error instanceof Refusal ? error.details.map(masked) : [],
});

const unlabelled = (context: Context) => ({
  ...context,
  largest: context.largest.map(({ about: _, ...item }) => item),
});

/** Without titles, prompts and the labels of items, which are the only conversation text in a report. */
export const redact = <T extends Diagnosis & Partial<Pick<TrimResult, 'context'>>>(report: T): T => ({
  ...report,
  title: undefined,
  ...(report.context && {
    context: { before: unlabelled(report.context.before), after: unlabelled(report.context.after) },
  }),
  findings: report.findings.map((finding) => ({
    ...finding,
    branches: finding.branches?.map((branch) => ({ ...branch, lastPrompt: undefined, opening: undefined })),
  })),
});
