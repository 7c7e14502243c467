import fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../session/refusal.ts';
import { type Chunks, writeAtomic } from './atomic.ts';
import { ifExists } from './failure.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: no system takes them in a name safely
const UNSAFE_CHARACTERS = /[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069<>:"/\\|?*]/g;
const WINDOWS_DEVICE = /^(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)/i;
const LONGEST_NAME_BYTES = 200;

/** With its dot; empty where there is none. */
export const extensionIn = (name: string) => /\.\w{1,11}$/.exec(name)?.[0] ?? '';

/** A file name that means the same on every system and leads nowhere else. */
export function safeName(name: string): string {
  const trimmed = (text: string) => text.replace(/^[-.\s]+|(?<![.\s])[.\s]+$/g, '');
  let safe = trimmed(name.toWellFormed().replace(UNSAFE_CHARACTERS, '_'));
  if (Buffer.byteLength(safe) > LONGEST_NAME_BYTES) {
    const extension = extensionIn(safe);
    const { read } = new TextEncoder().encodeInto(safe, new Uint8Array(LONGEST_NAME_BYTES - extension.length));
    safe = trimmed(safe.slice(0, read)) + extension;
  }
  return WINDOWS_DEVICE.test(safe) ? `_${safe}` : safe || 'unnamed';
}

const isPlainName = (part: string) =>
  part !== '' && !/[. ]$/.test(part) && part.search(UNSAFE_CHARACTERS) < 0 && !WINDOWS_DEVICE.test(part);

/** A file to write under some folder. Its name may come from outside, and has `/` between its parts. */
export interface NamedFile {
  name: string;
  chunks: Chunks;
  /** It can be made again from its source, so it is not worth the wait for the disk. */
  isDerived?: boolean;
}

/** The place of `name` under `root`, and nowhere else. */
export function pathInside(root: string, name: string): string {
  const parts = name.replace(/^\.\//, '').split('/');
  if (!parts.every(isPlainName))
    throw new Refusal('the name must be a relative path of plain parts: no "..", backslash or leading "/"');
  let target = root;
  for (const part of parts) {
    target = path.join(target, part);
    if (ifExists(() => fs.lstatSync(target, { throwIfNoEntry: false }))?.isSymbolicLink())
      throw new Refusal(`${target} is a symbolic link, which cdce does not write through`);
  }
  return target;
}

export async function writeInside(root: string, name: string, chunks: Chunks, isDerived = false): Promise<string> {
  const target = pathInside(root, name);
  fs.mkdirSync(path.dirname(target), { recursive: true, mode: 0o700 });
  await writeAtomic(target, chunks, isDerived);
  return target;
}
