import { parseBudget } from '../edits/trim/budget.ts';
import { trim } from '../operations/trim.ts';
import { IDLE } from '../report/phrases.ts';
import { trimRows } from '../report/trim.ts';
import { changeFiles } from './change-files.ts';
import type { Args, ExitStatus } from './definitions.ts';
import { fileOf } from './streams.ts';

export function run({ target, maxTokens, dryRun, diff, json, redact }: Args<'trim'>): Promise<ExitStatus> {
  // A bad budget is no fault of the file's.
  parseBudget(maxTokens);
  return changeFiles(
    { targets: [target], dryRun, diff, json, redact },
    {
      command: 'trim',
      run: (file, options) => trim(fileOf(file), { ...options, maxTokens }),
      details: trimRows,
      idle: IDLE.trim,
      needsOne: 'trim',
    },
  );
}
