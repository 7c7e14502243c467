import { createHash } from 'node:crypto';
import path from 'node:path';
import type { SaveMedia } from '../checks/check.ts';
import { extensionOf } from '../session/record/media.ts';
import type { NamedFile } from '../store/inside.ts';
import { companionDir } from '../store/layout.ts';
import { copyPathFor, type Loaded } from './input.ts';

const FOLDER = 'media';

/** Gathers the images and PDFs that a change takes out, as side files of the session that is written, if one is. */
export function mediaSaver(loaded: Loaded, out: string | undefined) {
  const files = new Map<string, NamedFile>();
  const target = copyPathFor(loaded, out) ?? loaded.file?.path;
  if (!target) return { save: undefined, files, folder: undefined };
  // Not tool-results/, where the client deletes old files.
  const folder = path.resolve(companionDir(target), FOLDER);
  const save: SaveMedia = (bytes, type) => {
    const name = `${createHash('sha256').update(bytes).digest('hex').slice(0, 16)}.${extensionOf(type)}`;
    files.set(name, { name: `${FOLDER}/${name}`, chunks: [bytes] });
    return path.join(folder, name);
  };
  return { save, files, folder };
}
