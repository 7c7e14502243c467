import stringify from 'fast-json-stable-stringify';
import { blockValue } from '../../session/context/kinds.ts';
import { asObject } from '../../session/json.ts';
import type { Piece } from './pieces.ts';

/** A call that is repeated is short: it names a file, a pattern or a command. */
const LONGEST_REPEATED = 2000;
/** A later answer that is much shorter is a notice, such as that the file has not changed. */
const LEAST_LATER_SHARE = 0.25;

/** The outputs, and the files written whole, that a later call has made stale. Oldest first. */
export function supersededIn(pieces: readonly Piece[]): Piece[] {
  const stale: Piece[] = [];
  /** The size of the latest answer, by call and by the file that was read or written whole. */
  const later = new Map<string, number>();
  for (const request of pieces.toReversed()) {
    const { block, call } = request;
    const result = call?.results.at(-1);
    if (call?.request !== request || !block?.name || !result?.block) continue;
    if (block.length > LONGEST_REPEATED && block.name !== 'Write') continue;
    const input = asObject(blockValue(block).input) ?? {};
    const { description: _, ...meant } = input;
    const file = `file ${input.file_path}`;
    const same = block.name === 'Write' ? file : stringify([block.name, meant]);
    const answer = Math.max(later.get(same) ?? 0, (block.name === 'Read' && later.get(file)) || 0);
    if (answer >= result.block.tokens * LEAST_LATER_SHARE) stale.push(block.name === 'Write' ? request : result);
    if (result.block.isError) continue;
    const size = block.name === 'Write' ? block.tokens : result.block.tokens;
    const isWholeRead = block.name === 'Read' && !input.offset && !input.limit && !input.pages;
    for (const key of isWholeRead ? [same, file] : [same]) later.set(key, Math.max(later.get(key) ?? 0, size));
  }
  return stale.reverse();
}
