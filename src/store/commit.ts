import fs from 'node:fs';
import path from 'node:path';
import { readRange } from '../session/file/source.ts';
import { assertFreeFor, syncFolders } from './atomic.ts';
import type { Journal } from './journal.ts';
import { assertUnchanged, type OpenFile, withFile } from './open-file.ts';
import { assertVacant, relocate } from './relocate.ts';
import { rename } from './rename.ts';
import type { Plan, Write } from './schemas.ts';

type Step = Plan['steps'][number];

export const foldersOf = (steps: readonly Step[]) =>
  steps.flatMap((step) => ('from' in step ? [step.from, step.to] : step.path)).map((file) => path.dirname(file));

/** Refuses where something else has got in a step's way since it was staged. */
export async function assertReady(step: Step): Promise<void> {
  if ('from' in step) assertVacant(step.to);
  else if (step.stats) assertUnchanged(step.path, step.stats);
  else await assertFreeFor(step.path, step.after);
}

/** Renames over a file, unless it has changed. */
export function swapIn(temporary: string, file: OpenFile, stats: NonNullable<Write['stats']>): void {
  // Windows does not rename over a file that is open.
  if (process.platform === 'win32') file.close();
  rename(temporary, file.path, () => assertUnchanged(file.path, stats));
  // A writer may have slipped in between the last check and the rename; its bytes went to the old file.
  const size = file.isOpen ? fs.fstatSync(file.fd).size : 0;
  if (size <= stats.size) return;
  const source = { size, fill: file.fill.bind(file) };
  fs.appendFileSync(file.path, readRange({ source, start: stats.size, end: size }));
}

async function take(step: Step): Promise<void> {
  if (!('from' in step) && step.stats) {
    const { stats } = step;
    return withFile(step.path, (file) => swapIn(step.temporary, file, stats));
  }
  await assertReady(step);
  if ('from' in step) relocate(step);
  else rename(step.temporary, step.path);
}

/** The last step makes the change count, so the others reach the disk before it. */
export async function takeSteps({ steps }: Plan, isDurable: boolean): Promise<void> {
  for (const batch of [steps.slice(0, -1), steps.slice(-1)]) {
    for (const step of batch) await take(step);
    if (isDurable) await syncFolders(foldersOf(batch));
  }
}

export function removeIfEmpty(folders: readonly string[]): void {
  for (const folder of folders) {
    try {
      fs.rmdirSync(folder);
    } catch {
      // It holds something, or is gone already.
    }
  }
}

/** Tidies up after a change that is made. It can be run again. */
export function finish(journal: Journal, { steps, drops, emptied }: Plan): void {
  if (drops.length) journal.note({ outcome: 'finished' });
  for (const file of drops) fs.rmSync(file, { recursive: true, force: true });
  // A backup may be the old file itself, whose mode had to stay until now.
  for (const step of steps)
    if ('backup' in step && step.backup && fs.existsSync(step.backup)) fs.chmodSync(step.backup, 0o600);
  removeIfEmpty(emptied);
  journal.close();
}
