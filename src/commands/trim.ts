import { trim } from '../operations/trim.ts';
import { IDLE } from '../report/phrases.ts';
import { trimRows } from '../report/trim.ts';
import { changeFiles } from './change-files.ts';
import type { Args, ExitStatus } from './definitions.ts';

export const run = ({ target, maxTokens, dryRun, json, redact }: Args<'trim'>): Promise<ExitStatus> =>
  changeFiles(
    { targets: [target], dryRun, json, redact },
    {
      command: 'trim',
      run: (file, options) => trim(file, { ...options, maxTokens }),
      details: trimRows,
      idle: IDLE.trim,
      needsOne: 'trim',
    },
  );
