// Node aborts where its heap runs out, so work that cannot fit has to be refused beforehand.

import { getHeapStatistics } from 'node:v8';
import { MIB } from './limits.ts';

/** The part of V8's limit that is set aside for young objects, and the program itself. */
const OVERHEAD_BYTES = 64e6;
const LEAST_ADVISED_MIB = 4096;

export const heapRoom = () => getHeapStatistics().heap_size_limit - OVERHEAD_BYTES;

/** How to get a heap with ample room for these bytes. */
export const moreHeap = (bytes: number) =>
  `NODE_OPTIONS=--max-old-space-size=${LEAST_ADVISED_MIB * Math.ceil((2 * bytes) / MIB / LEAST_ADVISED_MIB)} gives it more`;
