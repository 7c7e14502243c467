import { getHeapStatistics } from 'node:v8';
import { INPUT } from '../limits.ts';
import { Refusal } from '../refusal.ts';
import { number } from '../text/words.ts';
import { chunksOf, type Range } from './source.ts';

/** So many lines fit in any heap. */
export const SURELY_FEW_LINES = 30_000;
/** What a short line takes of the heap, in the course of a trim. */
const HEAP_BYTES_PER_LINE = 2000;
/** The part of V8's limit that is set aside for young objects, and the program itself. */
const HEAP_OVERHEAD_BYTES = 64e6;
const NEWLINE = 0x0a;

export function assertRoomFor(lines: number): void {
  if (lines < SURELY_FEW_LINES) return;
  const fitting = Math.floor((getHeapStatistics().heap_size_limit - HEAP_OVERHEAD_BYTES) / HEAP_BYTES_PER_LINE);
  const most = Math.min(INPUT.lines, fitting);
  if (lines <= most) return;
  const limit =
    most < fitting
      ? "cdce's limit"
      : "all that Node's heap holds; NODE_OPTIONS=--max-old-space-size=4096 gives it more";
  throw new Refusal(`more than ${number(most)} lines would have to be loaded, which is ${limit}`);
}

/** Refuses a range whose lines would not fit in memory, before that is spent. Empty lines take none. */
export function assertFewEnough(range: Range): void {
  let lines = 0;
  for (const chunk of chunksOf(range)) {
    for (let last = -1, at = chunk.indexOf(NEWLINE); at >= 0; last = at, at = chunk.indexOf(NEWLINE, at + 1))
      if (at - last > '\r\n'.length) lines++;
    assertRoomFor(lines);
  }
}
