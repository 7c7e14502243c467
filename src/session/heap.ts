// Node aborts where its heap runs out, so work that cannot fit has to be refused beforehand.

import { isAscii } from 'node:buffer';
import { getHeapStatistics } from 'node:v8';
import { MIB } from './limits.ts';
import { Refusal } from './refusal.ts';
import { size } from './text/words.ts';

/** The part of V8's limit that is set aside for young objects, and the program itself. */
const OVERHEAD_BYTES = 64e6;
const SURELY_FITS_BYTES = 16e6;
const LEAST_ADVISED_MIB = 4096;

/** How many times its decoded size a text takes of the heap, at the height of each job. */
export const COPIES = { held: 1.5, parsed: 2.1, shown: 3.2, anonymized: 4.3 };

export const heapRoom = () => getHeapStatistics().heap_size_limit - OVERHEAD_BYTES;

/** How to get a heap with ample room for these bytes. */
export const moreHeap = (bytes: number) =>
  `NODE_OPTIONS=--max-old-space-size=${LEAST_ADVISED_MIB * Math.ceil((2 * bytes) / MIB / LEAST_ADVISED_MIB)} gives it more`;

/** One character beyond Latin-1 makes V8 take two bytes for each of the others too. */
function decodedSize(text: Uint8Array): number {
  if (isAscii(text)) return text.length;
  let units = 0;
  for (let at = 0; at < text.length; at++) {
    const byte = text[at] as number;
    if ((byte & 0xc0) !== 0x80) units += byte >= 0xf0 ? 2 : 1;
  }
  return 2 * units;
}

/** Refuses a UTF-8 text of which so many copies, and the bytes `besides`, would not fit. */
export function assertFitsHeap(what: string, text: Uint8Array, copies: number, besides = 0): void {
  const most = 2 * text.length * copies + besides;
  if (most < SURELY_FITS_BYTES || most < heapRoom()) return;
  const needed = decodedSize(text) * copies + besides;
  if (needed > heapRoom())
    throw new Refusal(`${what} would take ${size(needed)}, more than Node's heap holds; ${moreHeap(needed)}`);
}
