import fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../session/refusal.ts';
import { type Chunks, writeAtomic } from './atomic.ts';
import { ifExists } from './failure.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: no system takes them in a name safely
const UNSAFE_CHARACTERS = /[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069<>:"/\\|?*]/g;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;
const LONGEST_NAME_BYTES = 200;
let writes = 0;

/** A file name that means the same on every system and leads nowhere else. */
export function safeName(name: string): string {
  let safe = name
    .toWellFormed()
    .replace(UNSAFE_CHARACTERS, '_')
    .replace(/^[-.\s]+|[.\s]+$/g, '');
  const extension = path.extname(safe).slice(0, 12);
  while (Buffer.byteLength(safe) > LONGEST_NAME_BYTES)
    safe = [...safe].slice(0, Math.floor([...safe].length / 2)).join('') + extension;
  return WINDOWS_DEVICE.test(safe) ? `_${safe}` : safe || 'unnamed';
}

const isPlainName = (part: string) =>
  part !== '' && !/[. ]$/.test(part) && part.search(UNSAFE_CHARACTERS) < 0 && !WINDOWS_DEVICE.test(part);

/** Writes under `root` and nowhere else. `relative` comes from outside, with `/` between its parts. */
export async function writeInside(root: string, relative: string, chunks: Chunks, isDerived = false): Promise<string> {
  const parts = relative.replace(/^\.\//, '').split('/');
  if (!parts.every(isPlainName))
    throw new Refusal('the name must be a relative path of plain parts: no "..", backslash or leading "/"');
  fs.mkdirSync(root, { recursive: true, mode: 0o700 });
  let target = root;
  for (const [at, part] of parts.entries()) {
    target = path.join(target, part);
    if (ifExists(() => fs.lstatSync(target))?.isSymbolicLink())
      throw new Refusal(`${target} is a symbolic link, which cdce does not write through`);
    if (at < parts.length - 1) fs.mkdirSync(target, { recursive: true, mode: 0o700 });
  }
  await writeAtomic(target, chunks, { isDerived, tag: `${process.pid}-${writes++}` });
  return target;
}
