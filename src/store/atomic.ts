import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { crc32 } from 'node:zlib';
import { MIB } from '../session/limits.ts';
import { Refusal } from '../session/refusal.ts';
import { type Checksum, isExactly } from './checksum.ts';
import { ifExists } from './failure.ts';
import { realPath } from './layout.ts';
import { withFile } from './open-file.ts';
import { rename } from './rename.ts';

export type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** The chunks may share one buffer, so each is copied as it comes. */
export async function gathered(chunks: Chunks): Promise<Buffer> {
  const copies: Buffer[] = [];
  for await (const chunk of chunks) copies.push(Buffer.from(chunk));
  return copies.length === 1 ? (copies[0] as Buffer) : Buffer.concat(copies);
}

export interface StageOptions {
  /** The file that is replaced, whose mode and owner the new one takes. */
  like?: Pick<fs.Stats, 'mode' | 'uid' | 'gid'> | undefined;
  /** In place of the present. */
  mtimeMs?: number | undefined;
  /** It can be made again from its source, so it is not worth the wait for the disk. */
  isDerived?: boolean | undefined;
  /** Of the chunks, where the caller knows it. */
  checksum?: Checksum | undefined;
  /** Work to do while waiting for the disk. */
  meanwhile?(): void;
}

let temporaries = 0;

/** Beside the file, since a rename cannot cross file systems; not `.jsonl`, so that the client never lists it. */
export const temporaryFor = (file: string) =>
  path.join(path.dirname(file), `.${path.basename(file).slice(0, 50)}.cdce-${process.pid}-${temporaries++}.tmp`);

export async function syncToDisk(target: string, flags = 'r'): Promise<void> {
  const fd = fs.openSync(target, flags);
  await promisify(fs.fsync)(fd).finally(() => fs.closeSync(fd));
}

const MOST_SYNCS_AT_ONCE = 16;

/** Makes the renames in folders last. Windows and some network file systems cannot, and do without. */
export async function syncFolders(folders: Iterable<string>): Promise<void> {
  const queue = new Set(folders).values();
  const work = async () => {
    for (const folder of queue) await syncToDisk(folder).catch(() => {});
  };
  await Promise.all(Array.from({ length: MOST_SYNCS_AT_ONCE }, work));
}

/** The disk takes the start of a large file while the rest is still being made. */
const SYNC_STEP_BYTES = 24 * MIB;

/** Its failure waits for whoever awaits it. */
function startSync(fd: number): Promise<void> {
  const sync = promisify(fs.fsync)(fd);
  sync.catch(() => {});
  return sync;
}

/** Writes the bytes that a rename will put in place. */
export async function stage(temporary: string, chunks: Chunks, options: StageOptions = {}): Promise<Checksum> {
  const { like, mtimeMs, isDerived, checksum, meanwhile } = options;
  const fd = fs.openSync(temporary, 'wx', 0o600);
  const syncs: Promise<void>[] = [];
  try {
    const written = { size: 0, crc32: 0 };
    for await (const chunk of chunks) {
      fs.writeFileSync(fd, chunk);
      written.size += chunk.length;
      if (!checksum && chunk.length) written.crc32 = crc32(chunk, written.crc32);
      if (!isDerived && written.size > (syncs.length + 1) * SYNC_STEP_BYTES) syncs.push(startSync(fd));
    }
    if (like && process.getuid?.() === 0) fs.fchownSync(fd, like.uid, like.gid);
    if (like) fs.fchmodSync(fd, like.mode & 0o7777);
    // Node cuts a time off at the microsecond, and would turn .005 s into .004999 s.
    if (mtimeMs !== undefined) fs.futimesSync(fd, Date.now() / 1000, (Math.round(mtimeMs * 1000) + 0.5) / 1e6);
    if (!isDerived) syncs.push(startSync(fd));
    meanwhile?.();
    await Promise.all(syncs);
    return checksum ?? written;
  } finally {
    await Promise.allSettled(syncs);
    fs.closeSync(fd);
  }
}

/** For a lone file that is no change to a session. Whenever this is killed, it is wholly old or wholly new. */
export async function writeAtomic(
  file: string,
  chunks: Chunks,
  isDerived = false,
  beforeRename?: (written: Checksum) => unknown,
): Promise<void> {
  const temporary = temporaryFor(file);
  fs.rmSync(temporary, { force: true });
  try {
    const written = await stage(temporary, chunks, { isDerived });
    await beforeRename?.(written);
    rename(temporary, file);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

/** An empty file, or one with the same bytes, is in nobody's way. */
export async function assertFreeFor(target: string, written: Checksum): Promise<void> {
  if (fs.existsSync(target) && !(await withFile(target, (old) => !old.size || isExactly(old, written))))
    throw new Refusal(`${target} already exists and holds something else; cdce will not overwrite it`);
}

/** Writes a copy, which must not take the place of anything else. */
export async function writeCopy(target: string, chunks: Chunks, isDerived = false): Promise<void> {
  if (!target) throw new Refusal('the name of the file to write is empty');
  if (!fs.existsSync(target) && ifExists(() => fs.lstatSync(target)))
    throw new Refusal(`${target} is a link that leads nowhere; cdce will not replace it`);
  const real = fs.existsSync(target) ? realPath(target) : target;
  fs.mkdirSync(path.dirname(real), { recursive: true });
  await writeAtomic(real, chunks, isDerived, (written) => assertFreeFor(target, written));
}
