import { type Backups, type Entry, type UndoRecord, wholeChanges } from './backups.ts';
import { realPath, sessionFileOf } from './layout.ts';
import { placeAfter } from './relocate.ts';

/** An entry, with the path that its session had then. */
export type PlacedEntry = Entry & { session: string };

export const entriesAt = (session: string, backups: Backups): PlacedEntry[] =>
  backups.of(session).map((entry) => ({ ...entry, session }));

/** Several histories as one, newest first. Each keeps its own order, whatever the clock did. */
function merged(histories: PlacedEntry[][]): PlacedEntry[] {
  const timeOf = ([entry]: Entry[]) => (entry ? (entry.record?.time ?? '9') : '');
  const entries = new Map<string, PlacedEntry>();
  for (;;) {
    const next = histories.reduce((newest, other) => (timeOf(other) > timeOf(newest) ? other : newest)).shift();
    if (!next) return [...entries.values()];
    if (!entries.has(next.recordPath)) entries.set(next.recordPath, next);
  }
}

/** The changes to a session and its subagents while it was at this path. */
function familyAt(session: string, backups: Backups): PlacedEntry[] {
  const entries = merged([session, ...backups.subagentsOf(session)].map((file) => entriesAt(file, backups)));
  const wholes = wholeChanges(entries.flatMap(({ marker, record }) => (record?.path === marker ? record : [])));
  return entries.flatMap((entry) => {
    const record = (entry.record && wholes.get(entry.record)) ?? entry.record;
    return record && record.path !== entry.recordPath ? [] : { ...entry, record, session };
  });
}

/** A session's changes, newest first, back through the places that it was moved from. */
export function trailOf(session: string, backups: Backups, at = familyAt): PlacedEntry[] {
  const trail: PlacedEntry[] = [];
  const seen = new Set<string>();
  const follow = (place: string, move?: UndoRecord) => {
    const entries = at(place, backups);
    const left = entries.findIndex(({ recordPath }) => recordPath === move?.path);
    // A move by 0.1.0 has no entry at the place that it left.
    const isEarlier = ({ record }: Entry) => !move || !record || record.time <= move.time;
    for (const entry of left < 0 ? entries.filter(isEarlier) : entries.slice(left + 1)) {
      if (seen.has(entry.recordPath)) continue;
      trail.push(entry);
      for (const part of [entry.recordPath, ...(entry.record?.parts ?? [])]) seen.add(part);
      const was = entry.record?.sessions.get(place)?.was;
      if (was && was !== place) follow(was, entry.record);
    }
  };
  follow(session);
  return trail;
}

/** The changes to some files of one session, newest first. A subagent's are in its session's history. */
export function historyOf(files: readonly string[], backups: Backups): PlacedEntry[] {
  const reals = files.map(realPath);
  const touches = (record: UndoRecord) => {
    const placeOf = placeAfter(record.moves);
    return record.files.some((file) => reals.includes(placeOf(file.path)));
  };
  const owners = new Set(files.map((file) => realPath(sessionFileOf(file))));
  const trails = [...owners].map((session) =>
    trailOf(session, backups).filter(({ record }) => reals.includes(session) || !record || touches(record)),
  );
  // A subagent's file that is a symbolic link, or whose records are damaged, is not found by way of its session.
  const known = new Set(trails.flat().flatMap(({ recordPath, record }) => [recordPath, ...(record?.parts ?? [])]));
  const strays = reals
    .filter((file) => !owners.has(file))
    .map((file) => entriesAt(file, backups).filter(({ recordPath }) => !known.has(recordPath)));
  return merged([...trails, ...strays]);
}
