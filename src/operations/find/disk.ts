import path from 'node:path';
import type { DiskUse, ListedBackup } from '../../api.ts';
import { companionDir } from '../../store/layout.ts';
import { bytesOf, filesUnder } from '../../store/scope.ts';
import { backupsOf } from '../history.ts';

const sum = (amounts: Iterable<number>) => [...amounts].reduce((total, amount) => total + amount, 0);

/** Measures sessions, and keeps the totals, in which a backup of several sessions counts once. */
export class DiskMeter {
  readonly #backups = new Map<string, ListedBackup>();
  readonly #measured: DiskUse[] = [];

  constructor(readonly configDir: string) {}

  measure(file: string, subagents: readonly string[]): DiskUse {
    const backups = backupsOf([file, ...subagents], this.configDir);
    for (const backup of backups) this.#backups.set(`${backup.time} ${backup.command}`, backup);
    const use = {
      bytes: bytesOf([file]),
      sideBytes: bytesOf([...new Set([...subagents, ...filesUnder(companionDir(file))])]),
      backupBytes: sum(backups.map(({ bytes }) => bytes)),
    };
    this.#measured.push(use);
    return use;
  }

  /** The total of every session takes in all that cdce keeps, the backups of deleted sessions too. */
  total(isEverySession: boolean): DiskUse {
    return {
      bytes: sum(this.#measured.map(({ bytes }) => bytes)),
      sideBytes: sum(this.#measured.map(({ sideBytes }) => sideBytes)),
      backupBytes: isEverySession
        ? bytesOf(filesUnder(path.join(this.configDir, 'cdce')))
        : sum(Array.from(this.#backups.values(), ({ bytes }) => bytes)),
    };
  }
}
