import fs from 'node:fs';
import path from 'node:path';
import { chunksOf } from '../../session/file/source.ts';
import { OpenFile } from '../../store/open-file.ts';
import type { ChatFile } from '../chat/schema.ts';

/** A file in a folder or in a zip. */
export interface Member extends ChatFile {
  /** With `/` between its parts. */
  name: string;
}

export const fileMember = (file: string, name = file): Member => ({
  name: name.replaceAll(path.sep, '/'),
  get size() {
    return fs.statSync(file).size;
  },
  *read() {
    const open = new OpenFile(file);
    try {
      yield* chunksOf(open.whole);
    } finally {
      open.close();
    }
  },
});
