import fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../session/refusal.ts';
import { beginsAs, checksumOf } from './checksum.ts';
import { codeOf, ifExists } from './failure.ts';
import { withFile } from './open-file.ts';
import { rename } from './rename.ts';
import type { Relocation } from './schemas.ts';

const entryAt = (target: string) => ifExists(() => fs.lstatSync(target, { throwIfNoEntry: false }));
const halfCopied = (target: string) => `${target}.cdce-moving`;

export const isTaken = (target: string) => Boolean(entryAt(target));

export function assertVacant(target: string): void {
  if (isTaken(target)) throw new Refusal(`${target} already exists, and cdce will not overwrite it`);
}

/** Says where the moves take a path, be it by moving a folder above it. */
export function placeAfter(moves: readonly Relocation[]): (file: string) => string {
  const places = new Map(moves.map(({ from, to }) => [from, to]));
  return (file) => {
    for (let above = file; places.size && above !== path.dirname(above); above = path.dirname(above)) {
      const place = places.get(above);
      if (place) return place + file.slice(above.length);
    }
    return file;
  };
}

export function relocate({ from, to }: Relocation): void {
  try {
    rename(from, to);
  } catch (error) {
    if (codeOf(error) !== 'EXDEV') throw error;
    fs.cpSync(from, halfCopied(to), { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    rename(halfCopied(to), to);
    fs.rmSync(from, { recursive: true });
  }
}

const holdsAllOf = (file: string, other: string) =>
  withFile(file, (whole) => withFile(other, (part) => beginsAs(whole, checksumOf(part.whole))));

/**
 * Takes back a move, however far it got. Both places are filled where a copy to another file system was cut short, or
 * a client has written to the old place since. Returns false where two different files claim one name: both stay.
 */
export async function moveBack({ from, to }: Relocation): Promise<boolean> {
  for (const place of [from, to]) fs.rmSync(halfCopied(place), { recursive: true, force: true });
  const [home, away] = [entryAt(from), entryAt(to)];
  if (!away) return true;
  if (home?.isDirectory() && away.isDirectory()) {
    let isWhole = true;
    for (const name of fs.readdirSync(to))
      isWhole = (await moveBack({ from: path.join(from, name), to: path.join(to, name) })) && isWhole;
    if (isWhole) fs.rmdirSync(to);
    return isWhole;
  }
  if (home?.isDirectory() || (home && away.isDirectory())) return false;
  if (home && (home.isSymbolicLink() || (await holdsAllOf(from, to)))) fs.rmSync(to);
  else if (home && !(await holdsAllOf(to, from))) return false;
  else {
    fs.mkdirSync(path.dirname(from), { recursive: true });
    relocate({ from: to, to: from });
  }
  return true;
}
