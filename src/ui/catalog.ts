import fs from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Diagnosis, Verdict } from '../api.ts';
import { diagnose } from '../operations/diagnose.ts';
import { failedOn } from '../operations/failed.ts';
import { filingReader } from '../store/filing.ts';
import { allSessionFiles, type Listing, readListing } from '../store/find.ts';
import { isAgentFile, stemOf } from '../store/layout.ts';

export interface Row extends Listing {
  /** Undefined until it has been checked. */
  verdict?: Verdict;
}

/** How long to work before letting a key press through, and how often to redraw meanwhile. */
const SLICE_MS = 15;
const REDRAW_MS = 150;
const FIRST_SCREEN = 60;

function rowOf(file: string): Row[] {
  let stats: fs.Stats | undefined;
  try {
    stats = fs.statSync(file);
  } catch {
    // Its check will say why.
  }
  if (stats?.isFile() && !stats.size) return [];
  return [
    {
      path: file,
      id: stemOf(file),
      titles: [],
      cwd: undefined,
      sessionId: undefined,
      size: stats?.size ?? 0,
      modified: stats?.mtimeMs ?? 0,
    },
  ];
}

/** Every session, newest first. Titles and then verdicts fill in while the screen is in use. */
export class Catalog {
  rows: readonly Row[];
  #isStopped = false;

  constructor(readonly configDir: string) {
    this.rows = allSessionFiles(configDir)
      .filter((file) => !isAgentFile(file))
      .flatMap(rowOf)
      .sort((a, b) => b.modified - a.modified);
    for (const row of this.rows.slice(0, FIRST_SCREEN)) Object.assign(row, readListing(row.path));
  }

  record(row: Row, { path = row.path, verdict, bytes, modified }: Diagnosis): void {
    Object.assign(row, {
      path,
      verdict,
      size: bytes || row.size,
      modified: Date.parse(modified ?? '') || row.modified,
    });
  }

  async fill(onChange: () => void): Promise<void> {
    const readFiling = filingReader(this.configDir);
    const label = (row: Row) => Object.assign(row, readListing(row.path));
    const check = async (row: Row) =>
      row.verdict ??
      this.record(row, await diagnose(row.path, { readFiling }).catch((error) => failedOn(row.path, error)));
    const [first, rest] = [this.rows.slice(0, FIRST_SCREEN), this.rows.slice(FIRST_SCREEN)];
    let [rested, drawn] = [0, performance.now()];
    for (const [rows, work] of [
      [rest, label],
      [first, check],
      [rest, check],
    ] as const) {
      for (const row of rows) {
        if (performance.now() - rested > SLICE_MS) {
          await nextTurn();
          rested = performance.now();
        }
        if (this.#isStopped) return;
        await work(row);
        if (performance.now() - drawn < REDRAW_MS) continue;
        drawn = performance.now();
        onChange();
      }
    }
    onChange();
  }

  stop(): void {
    this.#isStopped = true;
  }
}
