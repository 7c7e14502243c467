import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { crc32 } from 'node:zlib';
import { chunksOf, type Range } from '../session/file/source.ts';
import type { Checksum } from './schemas.ts';

export type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

export interface AtomicOptions {
  /** The file that is replaced, whose mode and owner the new one takes. */
  like?: fs.Stats;
  /** Work to do while waiting for the disk. */
  meanwhile?: (() => Promise<unknown>) | undefined;
  /** Runs when the new bytes are safely on disk. Throwing calls the write off. */
  beforeRename?(written: Checksum): unknown;
  /** It can be made again from its source, so it is not worth the wait for the disk. */
  isDerived?: boolean;
  /** Tells apart several writes of one name by one process. */
  tag?: string;
}

/** Beside the file, since a rename cannot cross file systems; not `.jsonl`, so that the client never lists it. */
export const temporaryFor = (file: string, tag: number | string = process.pid) =>
  path.join(path.dirname(file), `.${path.basename(file).slice(0, 50)}.${crc32(file).toString(16)}.cdce-${tag}.tmp`);

export function checksumOf(range: Range): Checksum {
  let sum = 0;
  for (const chunk of chunksOf(range)) sum = crc32(chunk, sum);
  return { size: range.end - range.start, crc32: sum };
}

export async function syncToDisk(target: string, flags = 'r+'): Promise<void> {
  const handle = await fs.promises.open(target, flags);
  await handle.sync().finally(() => handle.close());
}

/** Makes a rename last. Windows and some network file systems cannot sync a folder, and the rename has happened by now. */
export const syncFolder = (folder: string) => syncToDisk(folder, 'r').catch(() => {});

/** Whoever reads `file`, and whenever this is killed, it is wholly old or wholly new. */
export async function writeAtomic(
  file: string,
  chunks: Chunks,
  { like, meanwhile, beforeRename, isDerived, tag }: AtomicOptions = {},
): Promise<void> {
  const temporary = temporaryFor(file, tag);
  fs.rmSync(temporary, { force: true });
  const fd = fs.openSync(temporary, 'wx', 0o600);
  try {
    const written = { size: 0, crc32: 0 };
    try {
      for await (const chunk of chunks) {
        fs.writeFileSync(fd, chunk);
        written.size += chunk.length;
        if (beforeRename && chunk.length) written.crc32 = crc32(chunk, written.crc32);
      }
      if (like && process.getuid?.() === 0) fs.fchownSync(fd, like.uid, like.gid);
      if (like) fs.fchmodSync(fd, like.mode & 0o7777);
      await Promise.all([isDerived || promisify(fs.fsync)(fd), meanwhile?.()]);
    } finally {
      fs.closeSync(fd);
    }
    await beforeRename?.(written);
    fs.renameSync(temporary, file);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}
