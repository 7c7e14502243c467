import fs from 'node:fs';
import path from 'node:path';
import { readRange } from '../session/file/source.ts';
import { Refusal } from '../session/refusal.ts';
import { type AtomicOptions, type Chunks, checksumOf, syncFolder, syncToDisk, writeAtomic } from './atomic.ts';
import { type Backup, discard, nextBackup, prune, saveRecord } from './backups.ts';
import { ifExists } from './failure.ts';
import { realPath } from './layout.ts';
import { withLock } from './lock.ts';
import { assertNotOpen } from './open-clients.ts';
import { type OpenFile, withFile } from './open-file.ts';

/** Puts new bytes in a session's place, unless it has changed or is open. Hold its lock. */
export async function swapIn(
  file: OpenFile,
  chunks: Chunks,
  configDir: string,
  { meanwhile, beforeRename }: AtomicOptions = {},
): Promise<void> {
  const real = realPath(file.path);
  await writeAtomic(real, chunks, {
    like: file.stats,
    meanwhile,
    async beforeRename(written) {
      await beforeRename?.(written);
      assertNotOpen(file.path, configDir);
      file.assertUnchanged();
      // Windows does not rename over a file that is open.
      if (process.platform === 'win32') file.close();
    },
  });
  // A writer may have slipped in between the last check and the rename; its bytes went to the old file.
  const late = Buffer.alloc(file.isOpen ? Math.max(0, fs.fstatSync(file.fd).size - file.size) : 0);
  if (late.length) {
    file.fill(late, file.size);
    fs.appendFileSync(real, late);
  }
  await syncFolder(path.dirname(real));
}

async function copyTo({ dataPath }: Backup, file: OpenFile) {
  await fs.promises.copyFile(file.path, dataPath, fs.constants.COPYFILE_FICLONE);
  await fs.promises.chmod(dataPath, 0o600);
  await syncToDisk(dataPath);
}

/** Replaces a session, with a backup for `undo`. Returns the backup's path. */
export async function replaceSession(
  file: OpenFile,
  chunks: Chunks,
  command: string,
  configDir: string,
): Promise<string> {
  assertNotOpen(file.path, configDir);
  const real = realPath(file.path);
  return withLock(real, configDir, async () => {
    file.assertUnchanged();
    const backup = nextBackup(real, configDir);
    // The copy runs on another thread while the new file is written. Its failure is raised before the rename.
    const copied = copyTo(backup, file);
    const settled = copied.catch(() => {});
    try {
      let before = { size: 0, crc32: 0 };
      await swapIn(file, chunks, configDir, {
        async meanwhile() {
          before = checksumOf(file.whole);
        },
        async beforeRename(after) {
          await copied;
          await saveRecord(backup, { command, path: real, before, after });
        },
      });
    } catch (error) {
      await settled;
      // Once the rename has happened, the backup is the only old copy.
      if (ifExists(() => fs.statSync(real))?.ino === file.stats.ino) discard(backup);
      throw error;
    }
    prune(real, configDir);
    return backup.dataPath;
  });
}

/** Writes a file that must not take the place of anything else. Writing the same bytes again is no fault. */
export async function writeNew(target: string, chunks: Chunks, isDerived = false): Promise<void> {
  const real = fs.existsSync(target) ? realPath(target) : target;
  fs.mkdirSync(path.dirname(real), { recursive: true });
  await writeAtomic(real, chunks, {
    isDerived,
    async beforeRename(written) {
      if (!fs.existsSync(real)) return;
      const isSame = await withFile(
        real,
        (old) => !old.size || (old.size === written.size && checksumOf(old.whole).crc32 === written.crc32),
      );
      if (!isSame) throw new Refusal(`${target} already exists and holds something else; cdce will not overwrite it`);
    },
  });
}

export const startsWith = (file: OpenFile, chunks: Iterable<Buffer>): boolean => {
  let start = 0;
  for (const chunk of chunks) {
    if (
      start + chunk.length > file.size ||
      !chunk.equals(readRange({ source: file, start, end: start + chunk.length }))
    )
      return false;
    start += chunk.length;
  }
  return true;
};
