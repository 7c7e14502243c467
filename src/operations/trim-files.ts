import fs from 'node:fs';
import path from 'node:path';
import type { Shelf } from '../edits/trim/shelf.ts';
import { outlineOf } from '../engine/outline.ts';
import type { Session } from '../session/resume/session.ts';
import type { Outline } from '../session/transcript/transcript.ts';
import type { NamedFile } from '../store/inside.ts';
import { transcriptFiles } from '../store/transcript.ts';

/** All that was said before the trim, whose boundary is the last. */
function historyOf(trimmed: Session): Outline {
  const outline = outlineOf({ session: trimmed, found: [] });
  return outline.slice(
    0,
    outline.findLastIndex((item) => 'kind' in item && item.kind === 'compaction'),
  );
}

export function* sideFilesOf(trimmed: Session, shelf: Shelf, title: string): Generator<NamedFile> {
  const folder = path.dirname(shelf.transcriptPath);
  // An earlier trim's file may hold output that the client has deleted since.
  for (const file of shelf.filesFor(trimmed.sent)) if (!fs.existsSync(path.join(folder, file.name))) yield file;
  yield* transcriptFiles(path.basename(shelf.transcriptPath), title, historyOf(trimmed), trimmed.skipped);
}
