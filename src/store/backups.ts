import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import stringify from 'fast-json-stable-stringify';
import { syncFolder, writeAtomic } from './atomic.ts';
import { ifExists } from './failure.ts';
import { realPath, stemOf } from './layout.ts';
import { DAY_MS } from './retention.ts';
import { readJson, type UndoRecord, undoSchema } from './schemas.ts';

/** For each session. Its newest backup stays, whatever these say. */
export const BACKUP_POLICY = { count: 20, days: 90, bytes: 1e9 } as const;

export interface Backup {
  sequence: number;
  recordPath: string;
  /** The session's bytes before the change. A move has none. */
  dataPath: string;
  /** Undefined where the record is damaged. */
  record: UndoRecord | undefined;
}

export const keyOf = (realFile: string) =>
  `${stemOf(realFile)
    .replace(/[^\w-]/g, '_')
    .slice(0, 60)}.${crc32(realFile).toString(16)}`;
const backupsDir = (configDir: string) => path.join(configDir, 'cdce', 'backups');
const folderFor = (file: string, configDir: string) => path.join(backupsDir(configDir), keyOf(realPath(file)));

function backupAt(folder: string, sequence: number): Backup {
  const stem = path.join(folder, String(sequence).padStart(6, '0'));
  return {
    sequence,
    recordPath: `${stem}.json`,
    dataPath: `${stem}.bak`,
    record: readJson(`${stem}.json`, undoSchema),
  };
}

const listFolder = (folder: string): Backup[] =>
  (ifExists(() => fs.readdirSync(folder)) ?? [])
    .filter((name) => /^\d+\.json$/.test(name))
    .map((name) => backupAt(folder, Number.parseInt(name, 10)))
    .sort((a, b) => b.sequence - a.sequence);

/** Newest first. */
export const backupsOf = (file: string, configDir: string) => listFolder(folderFor(file, configDir));

/** The files that have backups, whether or not they still exist. */
export const backedUpFiles = (configDir: string): string[] =>
  (ifExists(() => fs.readdirSync(backupsDir(configDir))) ?? []).flatMap(
    (name) => listFolder(path.join(backupsDir(configDir), name))[0]?.record?.path ?? [],
  );

/** The place for the next backup, cleared of whatever an interrupted run left there. Hold the file's lock. */
export function nextBackup(file: string, configDir: string): Backup {
  const folder = folderFor(file, configDir);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const backup = backupAt(folder, (listFolder(folder)[0]?.sequence ?? 0) + 1);
  for (const name of fs.readdirSync(folder))
    if (name.endsWith('.tmp')) fs.rmSync(path.join(folder, name), { force: true });
  discard(backup);
  return backup;
}

type Details = UndoRecord extends infer R ? (R extends unknown ? Omit<R, 'format' | 'time'> : never) : never;

/** Writing the record is what makes a backup count. */
export async function saveRecord(backup: Backup, details: Details): Promise<void> {
  await writeAtomic(backup.recordPath, [
    Buffer.from(`${stringify({ format: 1, time: new Date().toISOString(), ...details })}\n`),
  ]);
  await syncFolder(path.dirname(backup.recordPath));
}

export function discard({ recordPath, dataPath }: Backup): void {
  for (const file of [recordPath, dataPath]) fs.rmSync(file, { force: true });
}

export const bytesOf = ({ record }: Backup) => (record && 'before' in record ? record.before.size : 0);

/** Drops a session's older backups: those past the policy, or with `keepOnlyNewest` all of them. */
export function prune(file: string, configDir: string, keepOnlyNewest = false): Backup[] {
  const backups = backupsOf(file, configDir);
  let bytes = 0;
  // Each undo needs the one after it, so everything older than the first to go goes too.
  const cut = backups.findIndex((backup, at) => {
    bytes += bytesOf(backup);
    const days = (Date.now() - Date.parse(backup.record?.time ?? '')) / DAY_MS;
    return (
      at > 0 &&
      (keepOnlyNewest || at >= BACKUP_POLICY.count || days > BACKUP_POLICY.days || bytes > BACKUP_POLICY.bytes)
    );
  });
  const dropped = cut < 0 ? [] : backups.slice(cut);
  for (const backup of dropped) discard(backup);
  return dropped;
}
