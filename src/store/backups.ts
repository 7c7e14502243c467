import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { ifExists } from './failure.ts';
import { originalOf } from './find.ts';
import { isAgentFile, realEntry, realPath, sessionFileOf, stemOf } from './layout.ts';
import { placeAfter } from './relocate.ts';
import {
  type Format2,
  format1Schema,
  format2Schema,
  type Patch,
  type Relocation,
  readJson,
  type WrittenFile,
} from './schemas.ts';

/** What one change did, in whichever format it is stored. */
export interface UndoRecord {
  path: string;
  command: string;
  time: string;
  /** By their paths after the change. */
  sessions: Map<string, { was: string; bytes: number; link?: string | undefined }>;
  files: WrittenFile[];
  moves: Relocation[];
  patches?: Patch[] | undefined;
  folders: string[];
  vacated?: Format2['vacated'];
  projects?: Format2['projects'];
  /** What to delete to be rid of it, besides the pointers to it. */
  parts: string[];
}

/** One place in a session's history. */
export interface Entry {
  /** The file that holds the place: in format 2 an empty pointer, and in format 1 the record itself. */
  marker: string;
  recordPath: string;
  /** Undefined where the record is damaged. */
  record: UndoRecord | undefined;
}

const MARKER = /^(\d+)\.(json|\d{8}T\d{9}Z-[\w-]+)$/;

const safeStem = (file: string) =>
  stemOf(file)
    .replace(/[^\w-]/g, '_')
    .slice(0, 60);
const keyOf = (realFile: string) => `${safeStem(realFile)}.${crc32(realFile).toString(16)}`;
const namesIn = (folder: string) => (fs.existsSync(folder) ? (ifExists(() => fs.readdirSync(folder)) ?? []) : []);
const changesDir = (configDir: string) => path.join(configDir, 'cdce', 'changes');

export const recordFile = (folder: string) => path.join(folder, 'record.json');

/** A free name for the folder of a change's record and backups. The names sort by time. Hold the lock. */
export function newRecordFolder(configDir: string, command: string): { folder: string; time: string } {
  for (let now = Date.now(); ; now++) {
    const time = new Date(now).toISOString();
    const folder = path.join(changesDir(path.resolve(configDir)), `${time.replace(/[-:.]/g, '')}-${command}`);
    if (!fs.existsSync(folder)) return { folder, time };
  }
}

function readFormat2(file: string): UndoRecord | undefined {
  const stored = readJson(file, format2Schema);
  if (!stored) return undefined;
  const [folder, placeOf] = [path.dirname(file), placeAfter(stored.moves)];
  return {
    ...stored,
    path: file,
    sessions: new Map(stored.sessions.map(({ path: was, ...rest }) => [placeOf(was), { was, ...rest }])),
    files: stored.files.map((one) => ({ ...one, backup: one.backup && path.join(folder, path.basename(one.backup)) })),
    parts: [folder],
  };
}

const byTime = (a: UndoRecord, b: UndoRecord) => Date.parse(a.time) - Date.parse(b.time);
const SAME_RUN_MS = 5000;

/** 0.1.0 recorded a session and each subagent apart. Gives each such record the whole that its run made of that session. */
export function wholeChanges(records: readonly UndoRecord[]): Map<UndoRecord, UndoRecord> {
  const runs: { owner: string; parts: [UndoRecord, ...UndoRecord[]] }[] = [];
  const latest = new Map<string, UndoRecord[]>();
  for (const record of records.toSorted(byTime)) {
    const file = record.files[0]?.path ?? record.path;
    const owner = sessionFileOf(file);
    const parts = latest.get(owner) ?? [];
    const last = parts.at(-1);
    const isSameRun = last?.command === record.command && byTime(record, last) <= SAME_RUN_MS;
    if (isSameRun && record.command !== 'move' && parts.every((part) => part.files[0]?.path !== file))
      parts.push(record);
    else {
      const run = { owner, parts: [record] as [UndoRecord] };
      runs.push(run);
      latest.set(owner, run.parts);
    }
  }
  return new Map(
    runs.flatMap(({ owner, parts }) => {
      const files = parts.flatMap((part) => part.files);
      const whole = {
        ...(parts.at(-1) ?? parts[0]),
        sessions: new Map([[owner, { was: owner, bytes: bytesOf({ files }) }]]),
        files,
        parts: parts.flatMap((part) => part.parts),
      };
      return parts.map((part) => [part, parts.length > 1 ? whole : part] as const);
    }),
  );
}

export const bytesOf = ({ files }: Pick<UndoRecord, 'files'>) =>
  files.reduce((sum, file) => sum + (file.before?.size ?? 0), 0);

/** A config folder's undo records. It reads each once, so make one for each look at them. */
export class Backups {
  readonly #records = new Map<string, UndoRecord | undefined>();
  readonly #changes: string;
  readonly #histories: string;
  #subagents: string[] | undefined;

  constructor(configDir: string) {
    this.#changes = changesDir(path.resolve(configDir));
    this.#histories = path.resolve(configDir, 'cdce', 'backups');
  }

  /** The history of the session at a real path, newest first. */
  of(session: string): Entry[] {
    return this.#entriesIn(this.#folderOf(session), session);
  }

  nextPointer(session: string, recordFolder: string): string {
    const folder = this.#folderOf(session);
    const sequence = (this.#markersIn(folder)[0]?.sequence ?? 0) + 1;
    return path.join(folder, `${String(sequence).padStart(6, '0')}.${path.basename(recordFolder)}`);
  }

  /** The pointers to a record in a session's history. */
  pointersTo(record: UndoRecord, session: string): string[] {
    return this.#markersIn(this.#folderOf(session)).flatMap(({ marker, recordPath }) =>
      recordPath === record.path ? marker : [],
    );
  }

  /** Every file that stands for a record. */
  tracesOf(record: UndoRecord): string[] {
    const places = new Set([...record.sessions].flatMap(([session, { was }]) => [session, was]));
    return [...[...places].flatMap((session) => this.pointersTo(record, session)), ...record.parts];
  }

  /** The sessions with a history whose file names start so, whether or not they still exist. */
  sessionsNamed(start: string, evenMoved = false): string[] {
    const keys = namesIn(this.#histories).filter((key) => key.startsWith(safeStem(start)));
    return keys.flatMap((key) => {
      const record = this.#entriesIn(path.join(this.#histories, key))[0]?.record;
      const sessions = record && (evenMoved || !isLeftBehind(record)) ? [...record.sessions.keys()] : [];
      return sessions.filter((file) => path.basename(file).startsWith(start) && keyOf(file) === key);
    });
  }

  /** The sessions that were changed by way of a symbolic link which `isWanted`, whether or not it still exists. */
  sessionsLinked(isWanted: (link: string) => boolean): string[] {
    const sessions = namesIn(this.#changes).flatMap((name) => {
      const record = readFormat2(recordFile(path.join(this.#changes, name)));
      const placeOf = placeAfter(record?.moves ?? []);
      return [...(record?.sessions ?? [])].flatMap(([file, { link }]) => (link && isWanted(placeOf(link)) ? file : []));
    });
    return [...new Set(sessions)];
  }

  /** The subagents of a session that have a history of their own, as 0.1.0 gave them. */
  subagentsOf(session: string): string[] {
    this.#subagents ??= this.sessionsNamed('agent-', true);
    return this.#subagents.filter((file) => file !== session && sessionFileOf(file) === session);
  }

  /** The latest changes to any session, newest first. */
  recent(most: number): UndoRecord[] {
    const records: UndoRecord[] = [];
    for (const name of namesIn(this.#changes).sort().reverse()) {
      const record = readFormat2(recordFile(path.join(this.#changes, name)));
      if (record && records.push(record) === most) break;
    }
    // Records of format 1 are older than these, and have no list of their own.
    const older: UndoRecord[] = [];
    for (const key of records.length < most ? namesIn(this.#histories) : []) {
      for (const { marker, recordPath } of this.#markersIn(path.join(this.#histories, key))) {
        const record = marker === recordPath ? this.#readFormat1(marker) : undefined;
        if (record && !isLeftBehind(record)) older.push(record);
      }
    }
    return [...records, ...new Set(wholeChanges(older).values())].sort((a, b) => byTime(b, a)).slice(0, most);
  }

  #folderOf(session: string): string {
    return path.join(this.#histories, keyOf(session));
  }

  #markersIn(folder: string) {
    return namesIn(folder)
      .flatMap((name) => {
        const [, sequence, id = ''] = MARKER.exec(name) ?? [];
        const marker = path.join(folder, name);
        const recordPath = id === 'json' ? marker : recordFile(path.join(this.#changes, id));
        return sequence ? { sequence: Number(sequence), marker, recordPath } : [];
      })
      .sort((a, b) => b.sequence - a.sequence);
  }

  #entriesIn(folder: string, session?: string): Entry[] {
    return this.#markersIn(folder).flatMap(({ marker, recordPath }) => {
      if (!this.#records.has(recordPath))
        this.#records.set(
          recordPath,
          marker === recordPath ? this.#readFormat1(marker, session) : readFormat2(recordPath),
        );
      const record = this.#records.get(recordPath);
      // Deleting a change's folder is the way to be rid of it.
      return record || fs.existsSync(path.dirname(recordPath)) ? { marker, recordPath, record } : [];
    });
  }

  /** 0.1.0 kept a record for each file, and for a move one more, which names the files that it edited first. */
  #readFormat1(file: string, known?: string): UndoRecord | undefined {
    const stored = readJson(file, format1Schema);
    if (!stored) return undefined;
    const session = known ?? stored.path;
    const common = { path: file, command: stored.command, time: stored.time, folders: [] };
    if ('before' in stored) {
      const { before, after } = stored;
      const backup = file.replace(/json$/, 'bak');
      return {
        ...common,
        sessions: new Map([[session, { was: session, bytes: before.size }]]),
        files: [{ path: session, isSession: true, before, after, backup }],
        moves: [],
        parts: [file, backup],
      };
    }
    const moves = stored.moved.map(({ from, to }) => ({ from: realEntry(from), to: realEntry(to) }));
    const placeOf = placeAfter(moves);
    const edits = stored.edited.map(realEntry).flatMap((entry) => {
      // A symbolic link moved, and the file that it leads to was edited.
      const edited = realPath(placeOf(entry)) === placeOf(entry) ? entry : realPath(placeOf(entry));
      const found = this.#markersIn(this.#folderOf(edited)).find(({ marker }) => {
        const other = readJson(marker, format1Schema);
        return other?.command === 'move' && 'before' in other && other.time <= stored.time;
      });
      return (found && this.#readFormat1(found.marker, edited)) ?? [];
    });
    return {
      ...common,
      sessions: new Map([[session, { was: moves.at(-1)?.from ?? session, bytes: 0 }]]),
      files: edits.flatMap((edit) => edit.files),
      moves,
      parts: [file, ...edits.flatMap((edit) => edit.parts)],
    };
  }
}

/** Part of a move by 0.1.0, kept under the name that the file had before. */
const isLeftBehind = ({ command, moves, files }: UndoRecord) =>
  command === 'move' && !moves.length && !files.some((file) => fs.existsSync(file.path));

/** Of the files that a change counts, those that a user takes for sessions: no subagents, and no copies beside their original. */
export function sessionsAmong(files: readonly string[]): string[] {
  const all = new Set(files);
  const isCopy = (file: string) => {
    const id = originalOf(path.basename(file));
    return id && all.has(path.join(path.dirname(file), `${id}.jsonl`));
  };
  return files.filter((file) => files.length === 1 || !(isAgentFile(file) || isCopy(file)));
}
