import { trim } from '../operations/trim.ts';
import { changeFiles } from './change-files.ts';
import type { Args, ExitStatus } from './definitions.ts';

export const run = ({ target, maxTokens, dryRun, json, redact }: Args<'trim'>): Promise<ExitStatus> =>
  changeFiles(
    { targets: [target], dryRun, json, redact },
    {
      run: (file, options) => trim(file, { ...options, maxTokens }),
      idle: 'The session already fits the budget',
      needsOne: 'trim',
    },
  );
