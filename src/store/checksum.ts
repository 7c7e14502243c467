import { crc32 } from 'node:zlib';
import { chunksOf, type Range } from '../session/file/source.ts';
import type { OpenFile } from './open-file.ts';

export interface Checksum {
  size: number;
  crc32: number;
}

export function checksumOf(range: Range): Checksum {
  let sum = 0;
  for (const chunk of chunksOf(range)) sum = crc32(chunk, sum);
  return { size: range.end - range.start, crc32: sum };
}

export const beginsAs = (file: OpenFile, { size, crc32 }: Checksum) =>
  file.size >= size && checksumOf({ ...file.whole, end: size }).crc32 === crc32;

export const isExactly = (file: OpenFile, sum: Checksum) => file.size === sum.size && beginsAs(file, sum);
