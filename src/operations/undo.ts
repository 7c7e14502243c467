import fs from 'node:fs';
import { graft } from '../engine/graft.ts';
import { serialize } from '../session/file/serialize.ts';
import { chunksOf } from '../session/file/source.ts';
import { Refusal } from '../session/refusal.ts';
import { checksumOf } from '../store/atomic.ts';
import { type Backup, backupsOf, discard } from '../store/backups.ts';
import { realPath } from '../store/layout.ts';
import { withLock } from '../store/lock.ts';
import { assertNotOpen } from '../store/open-clients.ts';
import { type OpenFile, withFile } from '../store/open-file.ts';
import { relocate } from '../store/relocate.ts';
import type { Checksum, UndoRecord } from '../store/schemas.ts';
import { swapIn, writeNew } from '../store/write.ts';

export interface Undone {
  /** Where the session is now. */
  path: string;
  command: string;
  time: string;
  /** How much was appended after the change, and is kept. */
  keptBytes: number;
}

type Edit = Extract<UndoRecord, { before: unknown }>;
type Move = Extract<UndoRecord, { moved: unknown }>;

const beginsAs = (file: OpenFile, { size, crc32 }: Checksum) =>
  file.size >= size && checksumOf({ ...file.whole, end: size }).crc32 === crc32;
const isExactly = (file: OpenFile, sum: Checksum) => file.size === sum.size && beginsAs(file, sum);
const damaged = (file: string) =>
  new Refusal(`the backup is damaged or missing, so the session was left as it is: ${file}`);

/** Returns how many appended bytes it kept; undefined where the change never reached the file. */
async function undoEdit(
  target: string,
  { dataPath }: Backup,
  { before, after }: Edit,
  configDir: string,
): Promise<number | undefined> {
  if (!fs.existsSync(dataPath)) throw damaged(dataPath);
  return withFile(dataPath, async (old) => {
    if (!isExactly(old, before)) throw damaged(dataPath);
    if (!fs.existsSync(target)) return writeNew(target, chunksOf(old.whole)).then(() => 0);
    return withFile(target, async (file) => {
      if (isExactly(file, before)) return undefined;
      if (!beginsAs(file, after)) {
        if (beginsAs(file, before)) return undefined;
        throw new Refusal(
          `something else has rewritten the session since, and an undo would discard that. The earlier version is ${dataPath}`,
        );
      }
      const kept = file.size - after.size;
      const chunks = kept
        ? serialize(graft(old.whole, { ...file.whole, end: after.size }, { ...file.whole, start: after.size }))
        : chunksOf(old.whole);
      await swapIn(file, chunks, configDir);
      return kept;
    });
  });
}

async function undoMove({ moved, edited }: Move, backup: Backup, configDir: string): Promise<string> {
  const back = moved.map(({ from, to }) => ({ from: to, to: from })).filter(({ from }) => fs.existsSync(from));
  relocate(back);
  discard(backup);
  for (const file of edited) if (backupsOf(file, configDir)[0]?.record?.command === 'move') await undo(file, configDir);
  return moved.at(-1)?.from ?? '';
}

/** Takes back cdce's last change to a file. Whatever was appended since stays. */
export async function undo(file: string, configDir: string): Promise<Undone> {
  assertNotOpen(file, configDir);
  for (const backup of backupsOf(file, configDir)) {
    const { record } = backup;
    if (!record) throw damaged(backup.recordPath);
    const { command, time } = record;
    if ('moved' in record) return { path: await undoMove(record, backup, configDir), command, time, keptBytes: 0 };
    const keptBytes = await withLock(realPath(file), configDir, async () => {
      const kept = await undoEdit(file, backup, record, configDir);
      discard(backup);
      return kept;
    });
    if (keptBytes !== undefined) return { path: file, command, time, keptBytes };
  }
  throw new Refusal('nothing to undo: cdce has no backup of this session');
}
