import { heapRoom, moreHeap } from '../heap.ts';
import { INPUT } from '../limits.ts';
import { Refusal } from '../refusal.ts';
import { number } from '../text/words.ts';
import { chunksOf, type Range } from './source.ts';

/** So many lines fit in any heap. */
export const SURELY_FEW_LINES = 30_000;
/** What a short line takes of the heap, in the course of a trim. */
const HEAP_BYTES_PER_LINE = 2000;
const NEWLINE = 0x0a;

function assertRoomFor(lines: number): void {
  if (lines < SURELY_FEW_LINES) return;
  const fitting = Math.floor(heapRoom() / HEAP_BYTES_PER_LINE);
  const most = Math.min(INPUT.lines, fitting);
  if (lines <= most) return;
  const limit =
    most < fitting ? "cdce's limit" : `all that Node's heap holds; ${moreHeap(lines * HEAP_BYTES_PER_LINE)}`;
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
