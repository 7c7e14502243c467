import fs from 'node:fs';
import { retryifySync } from 'stubborn-utils';
import { codeOf } from './failure.ts';

/** What Windows answers while a virus scanner or the indexer holds a file. */
const HELD = new Set<string | undefined>(['EPERM', 'EACCES', 'EBUSY']);
const PATIENCE_MS = 3000;

/** Renames, and tries again for a moment where the file is held. `check` runs before every try. */
export function rename(from: string, to: string, check?: () => void): void {
  const attempt = () => {
    check?.();
    fs.renameSync(from, to);
  };
  retryifySync(attempt, { isRetriable: (error) => HELD.has(codeOf(error)) })({ timeout: PATIENCE_MS })();
}
