import fs from 'node:fs';
import path from 'node:path';
import type { Filing } from '../session/file/filing.ts';
import { CLIENT } from '../session/limits.ts';
import { conflictCopyReader } from './conflict-copies.ts';
import { configDirOf, stemOf } from './layout.ts';
import type { OpenFile } from './open-file.ts';

export const DAY_MS = 86_400_000;

async function cleanupDays(configDir: string): Promise<number> {
  const file = path.join(configDir, 'settings.json');
  if (!fs.existsSync(file)) return CLIENT.retentionDays;
  const { readJson, settingsSchema } = await import('./schemas.ts');
  return readJson(file, settingsSchema)?.cleanupPeriodDays || CLIENT.retentionDays;
}

/** Says where files stand with the client. It reads the settings once, so make one for each run. */
export function filingReader(configDir: string) {
  let days: Promise<number> | undefined;
  const copiesOf = conflictCopyReader();
  return async (file: OpenFile): Promise<Filing> => {
    const isInProject = configDirOf(file.path) === configDir;
    if (isInProject) days ??= cleanupDays(configDir);
    const kept = isInProject && days ? await days : Number.POSITIVE_INFINITY;
    const daysLeft = kept - (Date.now() - file.stats.mtimeMs) / DAY_MS;
    return { id: stemOf(file.path), isInProject, daysLeft, conflictCopies: copiesOf(file.path) };
  };
}

export type FilingReader = ReturnType<typeof filingReader>;
