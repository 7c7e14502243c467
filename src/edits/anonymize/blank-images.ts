import { crc32, deflateSync } from 'node:zlib';
import { INPUT } from '../../session/limits.ts';
import type { Media } from '../../session/record/media.ts';

// Written by hand, since no encoder can be asked for a file of a given size, or for one that is cut off.

type Blank = (media: Media, size: number, tag: string) => Buffer;

const hex = (digits: string) => Buffer.from(digits.replaceAll(' ', ''), 'hex');
const bigEndian = (value: number, bytes: number) => hex((value >>> 0).toString(16).padStart(8, '0')).subarray(-bytes);
const littleEndian = (value: number, bytes: number) => bigEndian(value, bytes).reverse();
const sizeOf = (parts: readonly Buffer[]) => parts.reduce((sum, { length }) => sum + length, 0);

const padding = (length: number, tag: string) => Buffer.alloc(Math.max(0, length), tag);

/** Padding of about `room` bytes, in parts of at most `most` that each cost `overhead`. */
function inParts(room: number, most: number, overhead: number, tag: string, wrap: (part: Buffer) => Buffer[]): Buffer {
  const parts: Buffer[] = [];
  for (let left = room; left > overhead; left -= most + overhead)
    parts.push(...wrap(padding(Math.min(most, left - overhead), tag)));
  return Buffer.concat(parts);
}

function pngChunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([bigEndian(data.length, 4), body, bigEndian(crc32(body), 4)]);
}

const png: Blank = ({ width, height, damaged }, size, tag) => {
  const rows = Buffer.alloc(Math.max(width, 8) * height > INPUT.imagePixels ? 0 : (1 + Math.ceil(width / 8)) * height);
  const image = [
    hex('89504e470d0a1a0a'),
    pngChunk('IHDR', Buffer.concat([bigEndian(width, 4), bigEndian(height, 4), hex('01 00 00 00 00')])),
    pngChunk('IDAT', deflateSync(rows)),
  ];
  if (damaged) return Buffer.concat([...image, padding(size - sizeOf(image), tag)]);
  const filling = inParts(size - sizeOf(image) - 12, size, 12, tag, (part) => [pngChunk('fiLl', part)]);
  return Buffer.concat([...image, filling, pngChunk('IEND', hex(''))]);
};

/** One grey channel. Each table has a single code of one bit, so a block of 8 by 8 pixels is two zero bits. */
const jpeg: Blank = ({ width, height, damaged }, size, tag) => {
  const table = (id: string) => hex(`ffc4 0014 ${id} 01 ${'00'.repeat(16)}`);
  const header = [
    hex(`ffd8 ffe0 0010 4a46494600 0101 00 0001 0001 0000 ffdb 0043 00 ${'01'.repeat(64)} ffc0 000b 08`),
    bigEndian(height, 2),
    bigEndian(width, 2),
    hex('01 01 11 00'),
    table('00'),
    table('10'),
  ];
  const blocks = Math.ceil(width / 8) * Math.ceil(height / 8);
  const scan = [hex('ffda 0008 01 01 00 00 3f 00'), Buffer.alloc(Math.min(size, Math.ceil(blocks / 4)))];
  const end = hex(damaged ? '' : 'ffd9');
  const filling = inParts(size - sizeOf([...header, ...scan, end]), 65_533, 4, tag, (part) => [
    hex('fffe'),
    bigEndian(part.length + 2, 2),
    part,
  ]);
  return Buffer.concat([...header, filling, ...scan, end]);
};

/** A screen of the full size, with a frame of one pixel. */
const gif: Blank = ({ width, height, damaged }, size, tag) => {
  const image = [
    Buffer.from('GIF89a'),
    littleEndian(width, 2),
    littleEndian(height, 2),
    hex('80 00 00 000000 000000 2c 0000 0000 0100 0100 00 02 02 4401 00'),
  ];
  const comment = inParts(size - sizeOf(image) - 4, 255, 1, tag, (part) => [bigEndian(part.length, 1), part]);
  return Buffer.concat([
    ...image,
    ...(comment.length ? [hex('21fe'), comment, hex('00')] : []),
    hex(damaged ? '' : '3b'),
  ]);
};

const WEBP_SIDE = 2 ** 14;

/** Lossless, with one symbol in each of its five codes, so that the pixels take no bits. */
const webp: Blank = ({ width, height, damaged }, size, tag) => {
  const side = (pixels: number) => Math.max(1, Math.min(pixels, WEBP_SIDE)) - 1;
  const image = [hex('2f'), littleEndian(side(width) + side(height) * WEBP_SIDE, 4), hex('88 88 08')];
  const data = Buffer.concat([...image, padding((size & ~1) - 28, tag)]);
  const stated = data.length + (damaged ? 1024 : 0);
  return Buffer.concat([
    Buffer.from('RIFF'),
    littleEndian(stated + 12, 4),
    Buffer.from('WEBPVP8L'),
    littleEndian(stated, 4),
    data,
  ]);
};

const BLANKS: Record<string, Blank> = { 'image/png': png, 'image/jpeg': jpeg, 'image/gif': gif, 'image/webp': webp };

/** A picture of one colour with the same format and dimensions, of about `size` bytes, and cut off if the original is. */
export const blankImage: Blank = (media, size, tag) => (BLANKS[media.type ?? ''] ?? png)(media, size, tag);
