import fs from 'node:fs';
import path from 'node:path';
import { serialize } from '../../session/file/serialize.ts';
import type { NamedFile } from '../../store/inside.ts';
import type { OpenFile } from '../../store/open-file.ts';
import { transcriptFiles } from '../../store/transcript.ts';
import { deliver } from '../deliver.ts';
import type { Composed } from './compose.ts';
import type { Destination } from './destination.ts';

/** All that one import puts on the disk. */
export interface Parcel {
  sessionId: string;
  path: string;
  chunks: Iterable<Uint8Array>;
  sideFiles: Iterable<NamedFile>;
  hasSideFiles: boolean;
}

export function* trimFilesOf({ slot, shelf, history, session, isTrimmed }: Composed) {
  if (!isTrimmed) return;
  yield* shelf.filesFor(session.sent);
  yield* transcriptFiles(path.basename(slot.transcript), slot.title, history.lines);
}

function* sideFilesOf(composed: Composed) {
  yield* composed.side?.files() ?? [];
  yield* trimFilesOf(composed);
}

export const parcelOf = (composed: Composed): Parcel => ({
  sessionId: composed.slot.sessionId,
  path: composed.slot.path,
  chunks: serialize(composed.session),
  sideFiles: sideFilesOf(composed),
  hasSideFiles: composed.isTrimmed || Boolean(composed.side?.hasWrites),
});

export async function write(parcel: Parcel, to: Destination, replaces?: OpenFile): Promise<unknown> {
  const [{ sessionId, chunks, sideFiles }, { dryRun, out }] = [parcel, to.options];
  const isLone = !replaces && !dryRun && !out && !parcel.hasSideFiles;
  // An export is thousands of these.
  if (isLone && !fs.lstatSync(parcel.path, { throwIfNoEntry: false }))
    return to.loneFiles.add(parcel.path, chunks, () => to.assertUnused(sessionId));
  await to.loneFiles.release();
  return deliver('convert', { configDir: to.configDir, dryRun }, async (delivery) => {
    if (!replaces && !out && delivery.transaction) {
      await delivery.transaction.lock();
      to.assertUnused(sessionId);
    }
    return delivery.session(parcel.path, chunks, { replaces, sideFiles, isDerived: !replaces });
  });
}
