import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { type Chunks, stage } from './atomic.ts';

/** Keeps a stream in a private temporary file. */
export function spool(chunks: Chunks) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cdce-'));
  const file = path.join(folder, 'input');
  return {
    path: stage(file, chunks, { isDerived: true }).then(() => file),
    remove: () => fs.rmSync(folder, { recursive: true, force: true }),
  };
}
