import fs from 'node:fs';
import path from 'node:path';
import { temporaryFor } from './atomic.ts';
import type { Journal } from './journal.ts';
import { lockSettled, type Store } from './recover.ts';
import { rename } from './rename.ts';
import { holdSignals } from './signals.ts';

/**
 * Adds files that can be made again from their source. Each is one rename, so it is spared the plan and the syncs of a
 * transaction. The next run clears away what a killed one left.
 */
export class LoneFiles {
  #journal: Journal | undefined;
  #signals: ReturnType<typeof holdSignals> | undefined;
  #lockedAt = 0;

  constructor(
    private readonly store: Store,
    /** How long the lock is kept for the next file. Whoever sets it has to `release` before any other change, and at the end. */
    private readonly leaseMs = 0,
  ) {}

  /** `assertFree` checks the place under the lock. */
  async add(target: string, chunks: Iterable<Uint8Array>, assertFree: () => void): Promise<void> {
    const temporary = temporaryFor(target);
    try {
      (await this.#lock()).note({ scraps: [temporary] });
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
      if (!this.#journal || Math.abs(Date.now() - this.#lockedAt) >= this.leaseMs) await this.release();
    }
  }

  async release(): Promise<void> {
    const [journal, signals] = [this.#journal, this.#signals];
    [this.#journal, this.#signals] = [undefined, undefined];
    journal?.close();
    await signals?.release();
  }

  async #lock(): Promise<Journal> {
    if (this.#journal) return this.#journal;
    this.#signals = holdSignals();
    const { journal } = await lockSettled(this.store, this.#signals.assertNone);
    [this.#journal, this.#lockedAt] = [journal, Date.now()];
    return journal;
  }
}
