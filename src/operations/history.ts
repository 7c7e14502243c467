import path from 'node:path';
import type { ListedBackup } from '../api.ts';
import { below } from '../session/folders.ts';
import { Refusal } from '../session/refusal.ts';
import { Backups, bytesOf, sessionsAmong, type UndoRecord } from '../store/backups.ts';
import { historyOf } from '../store/history.ts';
import { encodedDir, realEntry, realPath, spellingsOf } from '../store/layout.ts';
import { statsOf } from '../store/open-file.ts';
import { dropping } from '../store/prune.ts';
import { placeAfter } from '../store/relocate.ts';
import { resolveOne } from '../store/targets.ts';
import { deliver } from './deliver.ts';
import type { UndoOptions } from './undo.ts';

export const MOST_RECENT = 30;

/** A project's path stands for the `move` that took it from there or brought it there, by way of one of its sessions. */
function movedTo(target: string, configDir: string): string | undefined {
  const [backups, spellings] = [new Backups(configDir), spellingsOf(target)];
  const isTarget = (project: string) => spellings.some((spelling) => below(spelling, project)?.length === 0);
  const folder = realPath(encodedDir(configDir, target));
  for (const record of backups.recent(MOST_RECENT).filter(({ command }) => command === 'move')) {
    const isNamed = record.projects?.some(isTarget);
    for (const [file, { was }] of record.sessions) {
      const isConcerned = isNamed || [was, file].some((place) => path.dirname(place) === folder);
      if (isConcerned && backups.of(file)[0]?.recordPath === record.path) return file;
    }
  }
  return undefined;
}

/** The session that a TARGET stands for, then its subagents. One that has been deleted is still known to its backups. */
export function filesWithHistory(target: string, configDir: string): [string, ...string[]] {
  // The files in a project are the user's own, so a move comes before a search of them.
  const movedHere = target !== 'current' && statsOf(target)?.isDirectory() && movedTo(target, configDir);
  if (movedHere) return [movedHere];
  try {
    return resolveOne(target, { configDir });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const backups = new Backups(configDir);
    if (historyOf([target], backups).length) return [realPath(target)];
    const moved = movedTo(target, configDir);
    if (moved) return [moved];
    const isId = target.length >= 8 && target === path.basename(target);
    const isLink = (link: string) => (isId ? path.basename(link).startsWith(target) : link === realEntry(target));
    const [only, ...others] = new Set([
      ...(isId ? backups.sessionsNamed(target) : []),
      ...backups.sessionsLinked(isLink),
    ]);
    if (only && others.length)
      throw new Refusal(`"${target}" matches the backups of ${others.length + 1} sessions; name one of them:`, [
        only,
        ...others.slice(0, 7),
      ]);
    if (!only) throw error;
    return [only];
  }
}

function listed(record: UndoRecord, session?: string): ListedBackup {
  const placeOf = placeAfter(record.moves);
  const sessions = [...record.sessions.keys()];
  const own = record.files.find((file) => placeOf(file.path) === (session ?? sessions[0]));
  const { backup } = own ?? record.files.findLast((file) => file.backup) ?? {};
  return {
    command: record.command,
    time: record.time,
    bytes: bytesOf(record),
    path: (!record.moves.length && backup) || record.path,
    sessions: sessionsAmong(sessions),
  };
}

/** The changes to a session that can be taken back, newest first. */
export const backupsOf = (files: readonly string[], configDir: string): ListedBackup[] =>
  historyOf(files, new Backups(configDir)).map(({ record, recordPath, session }) =>
    record ? listed(record, session) : { command: 'damaged', bytes: 0, path: recordPath, sessions: [session] },
  );

/** The latest changes to any session, newest first. */
export const recentBackups = (configDir: string): ListedBackup[] =>
  new Backups(configDir).recent(MOST_RECENT).map((record) => listed(record));

/** Deletes all of a session's backups but the newest. */
export function prune(
  files: readonly string[],
  options: UndoOptions,
): Promise<{ deleted: number; freedBytes: number }> {
  const older = (backups: Backups) => historyOf(files, backups).slice(1);
  return deliver('prune', options, async ({ transaction }) => {
    if (older(new Backups(options.configDir)).length) await transaction?.lock();
    const backups = new Backups(options.configDir);
    const entries = older(backups);
    const dropped = dropping(backups, entries);
    if (entries.length) await transaction?.drop(dropped.files);
    return { deleted: entries.length, freedBytes: dropped.records.reduce((sum, record) => sum + bytesOf(record), 0) };
  });
}
