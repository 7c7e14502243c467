// The undo records as they are stored, for the one job that has to rewrite them: `scrub`.

import path from 'node:path';
import { groupBy } from '../session/groups.ts';
import type { Checksum } from './checksum.ts';
import { realEntry, realPath } from './layout.ts';
import { placeAfter } from './relocate.ts';
import { format1Schema, format2Schema, type Relocation, readJson } from './schemas.ts';

/** What one change made of one file. */
export interface Version {
  /** The file of the undo record, and in format 2 the place among its `files`. */
  record: string;
  index: number | undefined;
  isSession: boolean;
  backup: string | undefined;
  before: Checksum | undefined;
  after: Checksum;
}

export const isUndoRecord = (file: string) =>
  /[\\/]cdce[\\/](?:changes[\\/][^\\/]+[\\/]record|backups[\\/][^\\/]+[\\/]\d+)\.json$/.test(file);

function readStored(record: string): { time: string; moves: Relocation[]; files: [string, Version][] } | [] {
  const stored = readJson(record, format2Schema) ?? readJson(record, format1Schema);
  if (!stored) return [];
  const { time } = stored;
  if ('files' in stored) {
    const files = stored.files.map(({ path: file, isSession, before, after, backup }, index): [string, Version] => {
      const place = backup && path.join(path.dirname(record), path.basename(backup));
      return [file, { record, index, isSession, before, after, backup: place }];
    });
    return { time, moves: stored.moves, files };
  }
  if ('moved' in stored)
    return {
      time,
      moves: stored.moved.map(({ from, to }) => ({ from: realEntry(from), to: realEntry(to) })),
      files: [],
    };
  const { before, after } = stored;
  const version = { record, index: undefined, isSession: true, before, after, backup: record.replace(/json$/, 'bak') };
  return { time, moves: [], files: [[stored.path, version]] };
}

/** By the real path that each file has now, its versions, oldest first. `own` lists what lies under `CONFIG/cdce`. */
export function versionsAmong(own: readonly string[]): Map<string, Version[]> {
  // 0.1.0 recorded a move after the edits that belong to it.
  const records = own
    .filter(isUndoRecord)
    .flatMap(readStored)
    .sort((a, b) => Date.parse(a.time) - Date.parse(b.time) || a.moves.length - b.moves.length);
  const versions: [string, Version][] = [];
  for (const { moves, files } of records) {
    for (const file of files) versions.push(file);
    const placeOf = placeAfter(moves);
    for (const entry of moves.length ? versions : []) entry[0] = placeOf(entry[0]);
  }
  const byFile = groupBy(versions, ([file]) => realPath(file));
  return new Map([...byFile].map(([file, entries]) => [file, entries.map(([, version]) => version)]));
}
