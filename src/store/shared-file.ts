import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readRange } from '../session/file/source.ts';
import { Refusal } from '../session/refusal.ts';
import { type Chunks, stage, syncFolders, temporaryFor } from './atomic.ts';
import { codeOf } from './failure.ts';
import { realEntry, realPath } from './layout.ts';
import { assertUnchanged, ChangedMeanwhile, type OpenFile, retrying, withFile } from './open-file.ts';
import { rename } from './rename.ts';

/** A holder renews its lock's time, so one that is older than this was left by a crash. */
const STALE_MS = 10_000;
const PATIENCE_MS = 12_000;
/** How long a writer that takes no lock is given to finish an append that it began on the old file. */
const STRAGGLER_MS = 30;

const release = (lock: string) => fs.rmSync(lock, { recursive: true, force: true });

async function acquire(lock: string): Promise<string> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(20)) {
    try {
      fs.mkdirSync(lock);
      return lock;
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
    if (Date.now() > deadline) throw new Refusal(`a client is holding ${lock}; try again when it is done`);
    const since = fs.lstatSync(lock, { throwIfNoEntry: false })?.mtimeMs;
    if (since !== undefined && Date.now() - since > STALE_MS) release(lock);
  }
}

/** Runs `action` under the lock that clients take to write a file: the folder `FILE.lock`, at either end of a link. */
async function withClientLock(file: string, action: () => void): Promise<void> {
  const held: string[] = [];
  try {
    for (const name of new Set([realEntry(file), realPath(file)])) held.push(await acquire(`${name}.lock`));
    action();
  } finally {
    for (const lock of held) release(lock);
  }
}

export interface SharedOptions {
  /** Clients only add to its end, and what they add meanwhile is kept as it is. */
  isAppendOnly?: boolean;
  /** For the new bytes, where a journal has to know the name. */
  temporary?: string | undefined;
  /** The time to give the file, in place of the present. */
  timeFor?(old: OpenFile): number | undefined;
  /** The new bytes are on disk, and the rename is next. If that fails, the temporary file is the caller's to delete. */
  onStaged?(isStaged: boolean): unknown;
}

/**
 * Replaces a file that running clients write too, and loses none of their writes. `rewrite` is asked again if one of
 * them replaces the file meanwhile. Whenever this is killed, the file is wholly old or wholly new.
 */
export function rewriteShared(
  file: string,
  rewrite: (old: OpenFile) => Chunks,
  { isAppendOnly, temporary = temporaryFor(realPath(file)), timeFor, onStaged }: SharedOptions = {},
): Promise<void> {
  const real = realPath(file);
  async function attempt(old: OpenFile) {
    let end = old.size;
    const carryAppended = (target: string) => {
      const [start, size] = [end, isAppendOnly && old.isOpen ? fs.fstatSync(old.fd).size : end];
      if (size < start) throw new ChangedMeanwhile();
      end = size;
      if (size > start)
        fs.appendFileSync(target, readRange({ source: { size, fill: old.fill.bind(old) }, start, end }));
    };
    await onStaged?.(false);
    fs.rmSync(temporary, { force: true });
    await stage(temporary, rewrite(old), { like: old.stats, mtimeMs: timeFor?.(old) });
    await onStaged?.(true);
    await withClientLock(file, () => {
      carryAppended(temporary);
      const { ino, size } = fs.statSync(real);
      if (ino !== old.stats.ino || size < old.size) throw new ChangedMeanwhile();
      if (size === old.size || !isAppendOnly) assertUnchanged(real, old.stats);
      // Windows does not rename over a file that is open.
      if (process.platform === 'win32') old.close();
      rename(temporary, real);
      carryAppended(real);
    });
    await Promise.all([syncFolders([path.dirname(real)]), isAppendOnly && sleep(STRAGGLER_MS)]);
    carryAppended(real);
  }
  return retrying(() => withFile(real, attempt), 20).catch((error) => {
    if (!onStaged) fs.rmSync(temporary, { force: true });
    throw error;
  });
}
