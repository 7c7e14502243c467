import path from 'node:path';
import { type Filing, NOTICE_DAYS } from '../session/file/filing.ts';
import { conflictCopyReader } from './conflict-copies.ts';
import { configDirOf, homeOf, stemOf } from './layout.ts';
import { once } from './once.ts';
import type { OpenFile } from './open-file.ts';
import { homeOfFolder, isLost, isMissing, linkedTo } from './projects.ts';
import { retentionFor } from './settings.ts';

export const DAY_MS = 86_400_000;

/** Says where files stand with the client. It looks at each project once, so make one for each run. */
export function filingReader(configDir: string) {
  const copiesOf = conflictCopyReader();
  const retentionIn = once((folder) => retentionFor(configDir, homeOfFolder(folder)));
  const isGone = once((folder) => isLost(folder, configDir));
  return async (file: OpenFile): Promise<Filing> => {
    const isInProject = configDirOf(file.path) === configDir;
    const retention = isInProject ? retentionIn(path.dirname(file.path)) : undefined;
    const daysLeft = (retention?.days ?? Number.POSITIVE_INFINITY) - (Date.now() - file.stats.mtimeMs) / DAY_MS;
    return {
      id: stemOf(file.path),
      isInProject,
      daysLeft: Math.min(Math.ceil(daysLeft), NOTICE_DAYS + 1),
      desktopExtraDays: retention ? retention.desktopDays - retention.days : 0,
      retentionSetBy: retention?.setBy,
      lostFolder: (folders) => [homeOf(file.path, folders)].find((home) => home && isGone(home)),
      linkedTo: (folder) => linkedTo(folder, configDir),
      isMissing,
      conflictCopies: copiesOf(file.path),
    };
  };
}

export type FilingReader = ReturnType<typeof filingReader>;
