import fs from 'node:fs';
import path from 'node:path';
import { temporaryFor } from './atomic.ts';
import type { Journal } from './journal.ts';
import { lockSettled, type Store } from './recover.ts';
import { rename } from './rename.ts';
import { holdSignals } from './signals.ts';

/**
 * Adds one file that can be made again from its source, to a place that `assertFree` checks under the lock. That is one
 * rename, so it is spared the plan and the syncs of a transaction. The next run clears away what a killed one left.
 */
export async function addLoneFile(
  store: Store,
  target: string,
  chunks: Iterable<Uint8Array>,
  assertFree: () => void,
): Promise<void> {
  const [signals, temporary] = [holdSignals(), temporaryFor(target)];
  let journal: Journal | undefined;
  try {
    ({ journal } = await lockSettled(store, signals.assertNone));
    journal.note({ scraps: [temporary] });
    fs.mkdirSync(path.dirname(target), { recursive: true });
    const fd = fs.openSync(temporary, 'wx', 0o600);
    try {
      for (const chunk of chunks) fs.writeFileSync(fd, chunk);
    } finally {
      fs.closeSync(fd);
    }
    rename(temporary, target, assertFree);
  } catch (error) {
    if (fs.existsSync(temporary)) fs.rmSync(temporary);
    throw error;
  } finally {
    journal?.close();
    await signals.release();
  }
}
