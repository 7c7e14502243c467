import type { Filing } from '../session/file/filing.ts';
import { conflictCopyReader } from './conflict-copies.ts';
import { configDirOf, stemOf } from './layout.ts';
import type { OpenFile } from './open-file.ts';
import { retentionDays } from './settings.ts';

export const DAY_MS = 86_400_000;

/** Says where files stand with the client. It reads the settings once, so make one for each run. */
export function filingReader(configDir: string) {
  let days: number | undefined;
  const copiesOf = conflictCopyReader();
  return async (file: OpenFile): Promise<Filing> => {
    const isInProject = configDirOf(file.path) === configDir;
    if (isInProject) days ??= retentionDays(configDir);
    const kept = isInProject && days ? days : Number.POSITIVE_INFINITY;
    const daysLeft = kept - (Date.now() - file.stats.mtimeMs) / DAY_MS;
    return { id: stemOf(file.path), isInProject, daysLeft, conflictCopies: copiesOf(file.path) };
  };
}

export type FilingReader = ReturnType<typeof filingReader>;
