import { createHash } from 'node:crypto';
import path from 'node:path';
import type { SaveMedia } from '../checks/check.ts';
import { extensionOf } from '../session/record/media.ts';
import type { NamedFile } from '../store/inside.ts';
import { companionDir, realPath } from '../store/layout.ts';
import type { Loaded } from './input.ts';

/** Gathers the images and PDFs that a change takes out, as side files of the session that is written, if one is. */
export function mediaSaver({ file }: Loaded, out: string | undefined) {
  const files = new Map<string, NamedFile>();
  const target = out && !(file && realPath(out) === realPath(file.path)) ? out : file?.path;
  if (!target) return { save: undefined, files };
  const save: SaveMedia = (bytes, type) => {
    // Not under tool-results/, where the client deletes old files.
    const name = `media/${createHash('sha256').update(bytes).digest('hex').slice(0, 16)}.${extensionOf(type)}`;
    files.set(name, { name, chunks: [bytes] });
    return path.resolve(companionDir(target), name);
  };
  return { save, files };
}
