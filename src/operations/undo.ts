import fs from 'node:fs';
import type { Undone } from '../api.ts';
import { SidePaths } from '../edits/repath/side-paths.ts';
import { chunksOf, type Range } from '../session/file/source.ts';
import { Refusal } from '../session/refusal.ts';
import { Backups, sessionsAmong, type UndoRecord } from '../store/backups.ts';
import { beginsAs, type Checksum, isExactly } from '../store/checksum.ts';
import { historyOf } from '../store/history.ts';
import { companionDir, isAgentFile, realPath, sessionFileOf } from '../store/layout.ts';
import { assertNotOpen } from '../store/open-clients.ts';
import { statsOf, withFile } from '../store/open-file.ts';
import { reversed } from '../store/patches.ts';
import { restoredBytes, type Store } from '../store/recover.ts';
import { assertVacant, isTaken, placeAfter } from '../store/relocate.ts';
import type { Relocation, WrittenFile } from '../store/schemas.ts';
import { type Delivery, deliver } from './deliver.ts';
import { isIndex, moveIndexBack } from './move/memory-index.ts';
import { storeAt } from './recover.ts';

export interface UndoOptions {
  configDir: string;
  dryRun?: boolean | undefined;
}

const damaged = (file: string) =>
  new Refusal(`the backup is damaged or missing, so the session was left as it is: ${file}`);

/** Changes are taken back in order, and one over several sessions may since have been followed by another in any of them. */
function assertLatest(record: UndoRecord, backups: Backups, passed: ReadonlySet<string>): void {
  const placeOf = placeAfter(record.moves);
  const files = new Set(record.files.map((file) => placeOf(file.path)));
  const overlaps = (other: UndoRecord) =>
    record.moves.length + other.moves.length > 0 || other.files.some((file) => files.has(file.path));
  const written = record.files.flatMap((file) => (file.isSession ? placeOf(file.path) : []));
  for (const session of new Set([...record.sessions.keys(), ...written, ...written.map(sessionFileOf)])) {
    const history = backups.of(session).flatMap((entry) => entry.record ?? []);
    const at = history.findIndex((other) => other.path === record.path || record.parts.includes(other.path));
    const since = at < 0 ? history.filter((other) => other.time > record.time) : history.slice(0, at);
    const later = since.find((other) => !passed.has(other.path) && overlaps(other));
    if (later)
      throw new Refusal(
        `a later \`${later.command}\` stands in the way of taking back this \`${record.command}\`, so nothing was changed. First undo it in:`,
        [placeAfter(later.moves)(session)],
      );
  }
}

/** The moves that can be taken back, with any folder that a session has got since. */
function movesOf({ moves, sessions, files }: UndoRecord): Relocation[] {
  const [known, saved] = [new Set(moves.map(({ to }) => to)), new Set(files.map((file) => file.path))];
  const folders = [...sessions].flatMap(([now, { was }]) => {
    if (now === was) return [];
    if (!isTaken(now) && !saved.has(was))
      throw new Refusal(`${now} is gone, and the move made no backup of it, so nothing was changed`);
    const folder = { from: companionDir(was), to: companionDir(now) };
    return known.has(folder.to) || !isTaken(folder.to) ? [] : folder;
  });
  // A client that is started in the old folder makes its empty `memory/` again.
  const isEmptyFolder = (place: string) => statsOf(place)?.isDirectory() && !fs.readdirSync(place).length;
  const due = [...folders, ...moves.filter(({ from, to }) => !(isTaken(from) && isEmptyFolder(to)))];
  for (const { from } of due) assertVacant(from);
  return due.filter(({ to }) => isTaken(to));
}

async function withBackup<T>(backup: string, before: Checksum, use: (old: Range) => Promise<T>): Promise<T> {
  if (!fs.existsSync(backup)) throw damaged(backup);
  return withFile(backup, (old) => {
    if (!beginsAs(old, before)) throw damaged(backup);
    return use({ ...old.whole, end: before.size });
  });
}

/** Stages one file's way back. Returns how many appended bytes it keeps; undefined where there is nothing to take back. */
async function restore(
  written: WrittenFile,
  target: string,
  delivery: Delivery,
  store: Store,
  isMove: boolean,
): Promise<number | undefined> {
  const { before, after, backup, isSession } = written;
  const session = isSession ? target : undefined;
  if (!before || !backup) {
    // A side file that someone has edited is theirs now.
    if (!fs.existsSync(target) || !(await withFile(target, (file) => isExactly(file, after)))) return undefined;
    await delivery.transaction?.remove(target);
    return 0;
  }
  return withBackup(backup, before, async (old) => {
    if (!fs.existsSync(target)) return delivery.file(target, chunksOf(old), { session, after: before }).then(() => 0);
    return withFile(target, async (file) => {
      // A scrub can leave no difference between the two, by removing the very thinking that the change removed.
      if (isExactly(file, before)) return isExactly(file, after) ? 0 : undefined;
      if (!beginsAs(file, after)) {
        // A move changes only paths in a side file, so a newer one can go back as it is.
        if (beginsAs(file, before) || (isMove && !isSession && !isIndex({ to: target }))) return undefined;
        throw new Refusal(
          `something else has rewritten ${target} since, and an undo would discard that. The earlier version is ${backup}`,
        );
      }
      const kept = file.size - after.size;
      const known = kept ? {} : { before: after, after: before };
      const chunks = await restoredBytes(old, file, written, store).catch((error) => {
        if (!(error instanceof Refusal)) throw error;
        throw new Refusal(`${target}: ${error.message}. Nothing was changed. The earlier version is ${backup}`);
      });
      await delivery.file(target, chunks, {
        session,
        replaces: file,
        keepsTime: isMove,
        ...known,
      });
      return kept;
    });
  });
}

/** Stages the whole of a change's way back. Undefined where none of it is in the files, as after a crash of 0.1.0. */
async function takeBack(record: UndoRecord, delivery: Delivery, configDir: string) {
  const sessions = [...record.sessions.keys()];
  await (delivery.transaction?.claim(sessions) ?? assertNotOpen(sessions, configDir));
  const moves = movesOf(record);
  const back = moves.map(({ from, to }) => ({ from: to, to: from }));
  // Memories move file by file.
  const entryOf = (file: string) => file.replace(/(?<=[\\/]memory)[\\/][^\\/]+$/, '');
  const paths = moves.length
    ? new SidePaths(back.map(({ from, to }) => ({ from: entryOf(from), to: entryOf(to) })))
    : undefined;
  const store = storeAt(configDir, paths?.rewrite);
  const placeOf = placeAfter(moves);
  const files = new Set<string>();
  let keptBytes = 0;
  for (const { path: folder, mode } of record.vacated?.toSorted((a, b) => a.path.length - b.path.length) ?? [])
    await delivery.transaction?.restoreFolder(folder, mode);
  for (const written of record.files) {
    const kept = await restore(written, placeOf(written.path), delivery, store, record.command === 'move');
    if (kept !== undefined) files.add(written.path);
    keptBytes += kept ?? 0;
  }
  const [leaving, remarks] = [new Set(back.map(({ from }) => from)), [] as string[]];
  for (const { from, to } of back) {
    if (isIndex({ to: from })) remarks.push(...(await moveIndexBack({ from, to }, leaving, delivery.transaction)));
    else await delivery.transaction?.move(from, to);
    files.add(to);
  }
  for (const patch of record.patches ?? []) {
    await delivery.transaction?.patch(reversed(patch));
    files.add(patch.file);
  }
  for (const { was, link } of files.size ? record.sessions.values() : []) {
    if (!link || isTaken(link) || isTaken(placeOf(link))) continue;
    await delivery.transaction?.link(was, link);
    files.add(link);
  }
  return files.size ? { files: [...files], keptBytes, ...(remarks.length > 0 && { remarks }) } : undefined;
}

/** Takes back the whole of cdce's last change to a session's files, or touches nothing. What was appended since stays. */
export function undo(files: readonly [string, ...string[]], { configDir, dryRun }: UndoOptions): Promise<Undone> {
  const nothing = new Refusal('nothing to undo: cdce has no backup of this session');
  return deliver('undo', { configDir, dryRun, isUndoable: false }, async (delivery) => {
    if (!historyOf(files, new Backups(configDir)).length) throw nothing;
    await delivery.transaction?.lock();
    const backups = new Backups(configDir);
    const passed = new Set<string>();
    for (const { record, recordPath } of historyOf(files, backups)) {
      if (!record) throw damaged(recordPath);
      assertLatest(record, backups, passed);
      const taken = await takeBack(record, delivery, configDir);
      await delivery.transaction?.drop(backups.tracesOf(record), record.folders.toReversed());
      for (const part of [record.path, ...record.parts]) passed.add(part);
      if (!taken) continue;
      const sessions = [...record.sessions.values()].map(({ was }) => was);
      const was = record.sessions.get(realPath(files[0]))?.was ?? (sessions.length === 1 && sessions.find(isAgentFile));
      return {
        ...taken,
        path: was && was !== realPath(files[0]) ? was : files[0],
        command: record.command,
        time: record.time,
        sessions: sessionsAmong(sessions),
      };
    }
    throw nothing;
  });
}
