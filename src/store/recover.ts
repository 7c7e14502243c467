import fs from 'node:fs';
import { chunksOf, type Range } from '../session/file/source.ts';
import { Refusal } from '../session/refusal.ts';
import { type Chunks, stage, syncFolders, temporaryFor } from './atomic.ts';
import { beginsAs } from './checksum.ts';
import { finish, foldersOf, removeIfEmpty, swapIn } from './commit.ts';
import { describeFailure } from './failure.ts';
import { type Journal, journalsIn, lock } from './journal.ts';
import { companionDir, isAgentFile } from './layout.ts';
import { assertNotOpen } from './open-clients.ts';
import { type OpenFile, withFile } from './open-file.ts';
import { isApplied, revertPatches } from './patches.ts';
import { isTaken, moveBack } from './relocate.ts';
import type { Plan, Relocation, Write, WrittenFile } from './schemas.ts';

export interface Store {
  configDir: string;
  /** The `old` session, followed by what was appended to its `changed` form. It takes the engine, which lies above. */
  graft(old: Range, changed: Range, appended: Range): Promise<Chunks>;
}

/** What a written file goes back to: the bytes in `old`, and whatever has been appended to `file` since. */
export async function restoredBytes(
  old: Range,
  file: OpenFile,
  { after, isSession }: WrittenFile,
  { graft }: Store,
): Promise<Chunks> {
  const appended = { ...file.whole, start: after.size };
  if (isSession && file.size > after.size) return graft(old, { ...file.whole, end: after.size }, appended);
  return (function* () {
    yield* chunksOf(old);
    yield* chunksOf(appended);
  })();
}

async function isDone(step: Plan['steps'][number]): Promise<boolean> {
  if ('from' in step) return isTaken(step.to) && !isTaken(step.from);
  if (isTaken(step.temporary) || !fs.existsSync(step.path)) return false;
  return withFile(step.path, (file) => beginsAs(file, step.after));
}

/** Returns false where the file holds something newer that a restore would discard. */
async function restore(step: Write, journal: Journal, store: Store): Promise<boolean> {
  const { before, after, backup, stats } = step;
  return withFile(step.path, async (file) => {
    if (!beginsAs(file, after)) return false;
    const hasGrown = file.size > after.size;
    if (!before || !backup) {
      file.close();
      if (!hasGrown) fs.rmSync(step.path);
      return !hasGrown;
    }
    const temporary = temporaryFor(step.path);
    journal.note({ scraps: [temporary] });
    const isSound = await withFile(backup, async (old) => {
      if (!beginsAs(old, before)) return false;
      const chunks = await restoredBytes({ ...old.whole, end: before.size }, file, step, store).catch((error) => {
        // No later run could do better, and all writes would wait for it.
        if (!(error instanceof Refusal)) throw error;
      });
      if (!chunks) return false;
      await stage(temporary, chunks, { like: file.stats, mtimeMs: hasGrown ? undefined : stats?.mtimeMs });
      return true;
    });
    if (!isSound) return false;
    // The bytes alone cannot tell a restored file from a changed one that has grown.
    journal.note({ restoring: { path: step.path, temporary } });
    await journal.sync();
    swapIn(temporary, file, file.stats);
    return true;
  });
}

/** A session's file moves after its folder and its loose subagents. Where it cannot go back, they stay with it. */
async function moveAllBack(moves: readonly Relocation[]): Promise<Relocation[]> {
  const stranded: Relocation[] = [];
  const heldFolders = new Set<string>();
  let holdsAgents = false;
  for (const move of moves.toReversed()) {
    const isAgent = isAgentFile(move.from);
    if (isAgent ? holdsAgents : heldFolders.has(move.from)) continue;
    const isBack = await moveBack(move);
    if (!isAgent) holdsAgents = !isBack;
    if (isBack) continue;
    stranded.push(move);
    heldFolders.add(companionDir(move.from));
  }
  return stranded;
}

/** Returns what could not be taken back, in words. */
async function takeBack({ steps, patches = [] }: Plan, journal: Journal, store: Store): Promise<string[]> {
  const restored = new Set(journal.all('restoring').flatMap(({ path, temporary }) => (isTaken(temporary) ? [] : path)));
  const isDue = (step: Write) => !isTaken(step.temporary) && !restored.has(step.path) && fs.existsSync(step.path);
  // A client holds a session in memory, but not its subagents.
  const sessions = steps.flatMap((step) => {
    if ('from' in step) return isTaken(step.to) && step.to.endsWith('.jsonl') ? step.to : [];
    return step.isSession && isDue(step) ? step.path : [];
  });
  assertNotOpen(
    sessions.filter((file) => !isAgentFile(file)),
    store.configDir,
  );
  // Removals come before the writes, but concern other files, so all moves can go back first.
  const stranded = await moveAllBack(steps.filter((step) => 'from' in step));
  const exceptions = stranded.map(({ from, to }) => `${to} stays there with its files, as ${from} is taken`);
  for (const step of steps.toReversed()) {
    if ('from' in step || !isDue(step) || stranded.some(({ from }) => from === step.path)) continue;
    if (!(await restore(step, journal, store))) exceptions.push(`${step.path} has changed since, and stays as it is`);
  }
  await revertPatches(patches, journal);
  await syncFolders(foldersOf(steps));
  return exceptions;
}

/**
 * Brings a change that stopped anywhere to all new, if its last step has happened, and otherwise to all old. It can
 * itself stop anywhere and be run again. Hold the lock. Returns what to tell the user, if any file was concerned.
 */
export async function settle(journal: Journal, store: Store): Promise<string | undefined> {
  const [[command], [plan], [backups]] = [journal.all('command'), journal.all('plan'), journal.all('backups')];
  let [outcome] = journal.all('outcome');
  const last = plan?.steps.at(-1);
  const isMade = () => (last ? isDone(last) : (plan?.patches ?? []).every((patch) => isApplied(patch, journal)));
  if (plan && (outcome ? outcome === 'finished' : await isMade())) {
    finish(journal, plan);
    return `an interrupted \`${command}\` was finished`;
  }
  if (plan && !outcome) {
    const exceptions = await takeBack(plan, journal, store);
    outcome = exceptions.length ? 'mixed' : 'rolled back';
    // The temporary files show which steps were never taken, so they stay until this is on disk.
    journal.note({ outcome, exceptions });
    await journal.sync();
  }
  const kept = outcome === 'mixed' && backups;
  for (const scrap of journal.all('scraps').flat()) fs.rmSync(scrap, { force: true });
  if (backups && !kept) fs.rmSync(backups, { recursive: true, force: true });
  removeIfEmpty(journal.all('folders').flat().reverse());
  journal.close();
  const exception = outcome === 'mixed' ? `, but ${journal.all('exceptions').flat().join('; ')}` : '';
  return command && `an interrupted \`${command}\` was rolled back${exception}${kept ? `; see ${kept}` : ''}`;
}

/** Takes the lock, and first settles whatever dead runs left. */
export async function lockSettled(
  store: Store,
  whileWaiting?: () => void,
): Promise<{ journal: Journal; settled: string[] }> {
  const { journal, left } = await lock(store.configDir, whileWaiting);
  const settled: string[] = [];
  for (const other of left) {
    try {
      settled.push(...[await settle(other, store)].flatMap((told) => told ?? []));
    } catch (error) {
      journal.close();
      throw new Refusal(`an interrupted \`${other.all('command')}\` cannot be settled yet: ${describeFailure(error)}`);
    }
  }
  return { journal, settled };
}

/** Settles the changes that were cut short. It does not wait for one that is merely under way. */
export async function recover(store: Store): Promise<string[]> {
  if (journalsIn(store.configDir).every(({ holder }) => holder)) return [];
  const { journal, settled } = await lockSettled(store);
  journal.close();
  return settled;
}
