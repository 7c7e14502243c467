import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Diagnosis, Match, Verdict } from '../api.ts';
import { checkup } from '../operations/checkup.ts';
import { failedOn } from '../operations/failed.ts';
import { outcomeOf } from '../operations/find/outcome.ts';
import { worstVerdict } from '../report/doctor.ts';
import { Search } from '../session/search/hits.ts';
import { termsOf } from '../session/search/query.ts';
import { allSessionFiles, bySession, type Listing, readListing } from '../store/find.ts';
import { stemOf } from '../store/layout.ts';
import { statsOf } from '../store/open-file.ts';

export interface Row extends Listing {
  subagents: string[];
  /** The worst of its files. Undefined until they have been checked. */
  verdict?: Verdict;
}

/** How long to work before letting a key press through, and how often to redraw meanwhile. */
const SLICE_MS = 15;
const REDRAW_MS = 150;
const FIRST_SCREEN = 60;

function rowOf(files: string[]): Row {
  const path = files.at(-1) ?? '';
  const { size = 0, mtimeMs: modified = 0 } = statsOf(path) ?? {};
  return {
    path,
    subagents: files.slice(0, -1),
    id: stemOf(path),
    titles: [],
    cwd: undefined,
    sessionId: undefined,
    size,
    modified,
  };
}

/** Works through rows without blocking the screen. */
async function inSlices(rows: readonly Row[], work: (row: Row) => unknown, onChange: () => void, signal: AbortSignal) {
  let [rested, drawn] = [0, performance.now()];
  for (const row of rows) {
    if (performance.now() - rested > SLICE_MS) {
      await nextTurn();
      rested = performance.now();
    }
    if (signal.aborted) return;
    await work(row);
    if (performance.now() - drawn < REDRAW_MS) continue;
    drawn = performance.now();
    onChange();
  }
}

/** The sessions in which a query's words were said, as far as the search has come. */
export interface ContentSearch {
  query: string;
  matches: Map<Row, Match & { score: number }>;
  isDone: boolean;
}

/** Every session, newest first, and the client's empty files last. Titles and then verdicts fill in while the screen is in use. */
export class Catalog {
  readonly rows: readonly Row[];
  #lastSearch: ContentSearch | undefined;

  constructor(readonly configDir: string) {
    this.rows = bySession(allSessionFiles(configDir))
      .map(rowOf)
      .sort((a, b) => Math.sign(b.size) - Math.sign(a.size) || b.modified - a.modified);
    for (const row of this.rows.slice(0, FIRST_SCREEN)) Object.assign(row, readListing(row.path));
  }

  /** Takes the reports on a session and then its subagents. */
  record(row: Row, reports: readonly [Diagnosis, ...Diagnosis[]]): void {
    const [{ path = row.path, bytes, modified }, ...subagents] = reports;
    Object.assign(row, {
      path,
      subagents: subagents.flatMap((subagent) => subagent.path ?? []),
      verdict: worstVerdict(reports),
      size: bytes || row.size,
      modified: Date.parse(modified ?? '') || row.modified,
    });
  }

  async fill(onChange: () => void, signal: AbortSignal): Promise<void> {
    const { diagnose, end } = checkup(this.configDir);
    const report = (file: string) => diagnose(file).catch((error) => failedOn(file, error));
    const check = async (row: Row) => {
      if (row.verdict) return;
      const reports: [Diagnosis, ...Diagnosis[]] = [await report(row.path)];
      for (const file of row.subagents) reports.push(await report(file));
      this.record(row, reports);
    };
    await inSlices(this.rows.slice(FIRST_SCREEN), (row) => Object.assign(row, readListing(row.path)), onChange, signal);
    await inSlices(this.rows, check, onChange, signal);
    end();
    if (!signal.aborted) onChange();
  }

  async search(query: string, onChange: (found: ContentSearch) => void, signal: AbortSignal): Promise<void> {
    const [last, search] = [this.#lastSearch, new Search(termsOf(query))];
    const found: ContentSearch = { query, matches: new Map(), isDone: false };
    const look = async (row: Row) => {
      // An unreadable session has its mark to say so.
      const outcome = await outcomeOf([row.path], search, 1);
      if (outcome?.best[0]) found.matches.set(row, { ...outcome.best[0].match, score: outcome.score });
    };
    // A longer query can only match where its start did.
    const rows = last && query.startsWith(last.query) ? [...last.matches.keys()] : this.rows;
    await inSlices(rows, look, () => onChange({ ...found }), signal);
    if (signal.aborted) return;
    this.#lastSearch = { ...found, isDone: true };
    onChange(this.#lastSearch);
  }
}
