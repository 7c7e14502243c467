import path from 'node:path';
import type { Backups, Entry, UndoRecord } from './backups.ts';
import { DAY_MS } from './filing.ts';
import { entriesAt, trailOf } from './history.ts';

/** For each session. Its newest backup stays, whatever these say. */
export const BACKUP_POLICY = { count: 20, days: 90, bytes: 1e9 } as const;

/** What to delete to take entries out of their histories. A record stays while another session's history has it. */
export function dropping(backups: Backups, entries: readonly Entry[]): { files: string[]; records: UndoRecord[] } {
  const markers = new Set(entries.map(({ marker }) => marker));
  const isNeeded = (record: UndoRecord) =>
    [...record.sessions.keys()].some((session) =>
      backups.pointersTo(record, session).some((pointer) => !markers.has(pointer)),
    );
  const records = [...new Set(entries.flatMap(({ record }) => record ?? []))].filter((record) => !isNeeded(record));
  const damaged = entries.flatMap(({ marker, recordPath, record }) => {
    if (record) return [];
    return marker === recordPath ? marker.replace(/json$/, 'bak') : path.dirname(recordPath);
  });
  return { files: [...markers, ...damaged, ...records.flatMap((record) => backups.tracesOf(record))], records };
}

/** What to delete once each of these sessions has one more backup, of so many bytes. */
export function expiredBy(backups: Backups, sessions: readonly { path: string; bytes: number }[]): string[] {
  const expired = sessions.flatMap(({ path: session, bytes: newest }) => {
    const history = trailOf(session, backups, entriesAt);
    let bytes = newest;
    // Each undo needs the one after it, so everything older than the first to go goes too.
    const cut = history.findIndex(({ record, session: place }, at) => {
      bytes += record?.sessions.get(place)?.bytes ?? 0;
      const days = (Date.now() - Date.parse(record?.time ?? '')) / DAY_MS;
      return at + 1 >= BACKUP_POLICY.count || days > BACKUP_POLICY.days || bytes > BACKUP_POLICY.bytes;
    });
    return cut < 0 ? [] : history.slice(cut);
  });
  return dropping(backups, expired).files;
}
