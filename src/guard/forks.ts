// A fork holds only what its client had loaded, so one made from a damaged session looks healthy and is not.

import fs from 'node:fs';
import path from 'node:path';
import { withSession } from '../operations/input.ts';
import { type Loading, remedyFor } from '../operations/remedy.ts';
import { searchBack } from '../session/file/source.ts';
import { checksumOf } from '../store/checksum.ts';
import { withFile } from '../store/open-file.ts';
import type { Origin, State } from './state.ts';

/** The newest other session in the folder that has this line. */
async function siblingWith(uuid: string, file: string): Promise<string | undefined> {
  const folder = path.dirname(file);
  const siblings = fs
    .readdirSync(folder)
    .map((name) => path.join(folder, name))
    .filter((other) => other.endsWith('.jsonl') && other !== file)
    .map((other) => ({ other, modified: fs.statSync(other).mtimeMs }))
    .sort((a, b) => b.modified - a.modified);
  for (const { other } of siblings)
    if (await withFile(other, (open) => searchBack(open, `"uuid":"${uuid}"`, open.size) >= 0)) return other;
  return undefined;
}

/** The part of a fork that came from a damaged session. Undefined for any other file. */
export function forkedPart(file: string, origin: Origin, state: State): Promise<Loading | undefined> {
  return withSession(file, true, state, async (fork) => {
    const first = fork.session.lines.find((line) => line.isMessage)?.uuid;
    const parent = first && (origin.path ?? (await siblingWith(first, file)));
    if (!parent) return undefined;
    return withSession(parent, true, state, async (loaded) => {
      const isShared = (uuid = '') => loaded.session.byUuid.has(uuid);
      if (!fork.file || !isShared(first) || !(origin.path || (await remedyFor(loaded)).isNeeded)) return undefined;
      const last = fork.session.lines.findLast(({ isLink, uuid }) => isLink && isShared(uuid))?.body;
      const end = last && 'end' in last ? last.end + 1 : 0;
      const base = { path: parent, loading: origin.loading, kind: 'parent' } as const;
      return { ...checksumOf({ ...fork.file.whole, end }), base };
    });
  });
}
