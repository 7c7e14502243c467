// A running client would undo a repair of its own file, so the guard offers it a whole copy under a new id.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { deliver } from '../operations/deliver.ts';
import { withSession } from '../operations/input.ts';
import { asksForTrim, asksToDropMedia, type Memo, type Remedy, remedyFor } from '../operations/remedy.ts';
import type { Session } from '../session/resume/session.ts';
import { companionDir, stemOf } from '../store/layout.ts';
import { holderOf } from '../store/open-clients.ts';
import { type OpenFile, retrying, withFile } from '../store/open-file.ts';
import type { Copy, Due, State } from './state.ts';

/** The coarsest step in which a file system keeps times. */
const TIME_STEP_MS = 2000;

/** These cures wait to be asked for, and typing the line asks. */
export const isWorthACopy = ({ isNeeded, left }: Remedy) =>
  isNeeded || left.some(asksForTrim) || left.some(asksToDropMedia);

/** It is older than its original, so that `claude -c` never opens it. */
function newCopyOf(original: string): Copy {
  const mtimeMs = (Math.floor(fs.statSync(original).mtimeMs / TIME_STEP_MS) - 1) * TIME_STEP_MS;
  return { path: path.join(path.dirname(original), `${randomUUID()}.jsonl`), mtimeMs };
}

/** No client has opened it, so it is still the guard's to rewrite or delete. */
export function isSpare(copy: Copy, { known, configDir }: State): boolean {
  const { mtimeMs = copy.mtimeMs } = fs.statSync(copy.path, { throwIfNoEntry: false }) ?? {};
  return mtimeMs === copy.mtimeMs && !known.get(stemOf(copy.path))?.twin && !holderOf([copy.path], configDir);
}

/** Deletes a copy that the session in `file` is done with, unless a fork has inherited it, or is about to. */
export function release(copy: Copy | undefined, file: string, state: State): void {
  const names = ({ path: other, copy: own, origin }: Due) =>
    other !== file && [own?.path, origin?.copy?.path].includes(copy?.path);
  if (copy && !state.due.entries().some(([, due]) => names(due))) discard(copy, state);
}

export function discard(copy: Copy | undefined, state: State): void {
  if (!copy || !isSpare(copy, state)) return;
  for (const part of [copy.path, companionDir(copy.path)]) fs.rmSync(part, { recursive: true, force: true });
}

async function write(
  copy: Copy,
  replaces: OpenFile | undefined,
  { writeTo }: Remedy,
  configDir: string,
): Promise<void> {
  await deliver('guard', { configDir, keepsTime: true, isUndoable: false }, (delivery) =>
    writeTo(delivery, copy.path, { replaces, isAskedFor: true }),
  );
  if (!replaces) fs.utimesSync(copy.path, new Date(), new Date(copy.mtimeMs));
}

export interface OpenSession {
  file: OpenFile;
  session: Session;
  remedy: Remedy;
  /** Writes the copy, with all that has been said so far. */
  writeCopy(): Promise<Copy>;
}

/** Looks at a session that a client has open. */
export function withOpenSession<T>(
  due: Due,
  state: State,
  use: (open: OpenSession) => Promise<T>,
  memo?: Memo,
): Promise<T> {
  const { configDir } = state;
  const copy = due.copy && isSpare(due.copy, state) ? due.copy : newCopyOf(due.path);
  const run = (old?: OpenFile) =>
    withSession(due.path, false, { configDir }, async (loaded) => {
      const remedy = await remedyFor(loaded, { loading: due.loading, out: copy.path, memo });
      const writeCopy = () => write(copy, old, remedy, configDir).then(() => copy);
      return use({ file: loaded.file as OpenFile, session: loaded.session, remedy, writeCopy });
    });
  // The copy is opened first: of a hook and a watcher at work together, the one that read less cannot then land last.
  return retrying(() => (fs.existsSync(copy.path) ? withFile(copy.path, run) : run()));
}
