import fs from 'node:fs';
import type { Filing } from '../session/file/filing.ts';
import { conflictCopyReader } from './conflict-copies.ts';
import { configDirOf, stemOf } from './layout.ts';
import type { OpenFile } from './open-file.ts';
import { retentionDays } from './settings.ts';

export const DAY_MS = 86_400_000;

/** On Windows, a look at a network path would open a connection. */
const isMissing = (file: string) => !/^[\\/]{2}/.test(file) && !fs.existsSync(file);

/** Says where files stand with the client. It reads the settings once, so make one for each run. */
export function filingReader(configDir: string) {
  let days: number | undefined;
  const copiesOf = conflictCopyReader();
  return async (file: OpenFile): Promise<Filing> => {
    const isInProject = configDirOf(file.path) === configDir;
    if (isInProject) days ??= retentionDays(configDir);
    const kept = isInProject && days ? days : Number.POSITIVE_INFINITY;
    const daysLeft = kept - (Date.now() - file.stats.mtimeMs) / DAY_MS;
    return { id: stemOf(file.path), isInProject, daysLeft, isMissing, conflictCopies: copiesOf(file.path) };
  };
}

export type FilingReader = ReturnType<typeof filingReader>;
