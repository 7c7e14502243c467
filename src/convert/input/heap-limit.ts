import { heapRoom, moreHeap } from '../../session/heap.ts';
import { Refusal } from '../../session/refusal.ts';
import { size } from '../../session/text/words.ts';

/** What each part of a chat takes of the heap, in the course of an import. */
const HEAP_BYTES = { bytesParsed: 4.2, bytesHeld: 3, containers: 170, blocks: 1000, lines: 4400 };

/** `containers` are JSON's objects and lists, and `lines` those of the session to be. */
export function assertFitsHeap(parts: Partial<typeof HEAP_BYTES>): void {
  const needed = Object.entries(parts).reduce(
    (sum, [part, amount]) => sum + amount * HEAP_BYTES[part as keyof typeof HEAP_BYTES],
    0,
  );
  if (needed > heapRoom())
    throw new Refusal(`the conversation would take ${size(needed)}, more than Node's heap holds; ${moreHeap(needed)}`);
}
