import { lineChunks, scanLines } from '../../session/file/scan.ts';
import type { Range } from '../../session/file/source.ts';
import { assertFitsHeap, COPIES } from '../../session/heap.ts';
import { parseRecord } from '../../session/json.ts';
import { maskBroken } from './broken.ts';
import { Masker } from './mask.ts';
import { Replacer } from './replacer.ts';

const BYTE_ORDER_MARK = '\xef\xbb\xbf';

/** The lines of a chunk as strings of bytes, each with its line end, and its byte-order mark apart. */
function* linesOf(chunk: Buffer): Generator<[mark: string, line: string]> {
  for (let start = 0, end = 0; start < chunk.length; start = end) {
    end = chunk.indexOf(0x0a, start) + 1 || chunk.length;
    assertFitsHeap('a line', chunk.subarray(start, end), COPIES.anonymized);
    const line = chunk.toString('latin1', start, end);
    yield line.startsWith(BYTE_ORDER_MARK) ? [BYTE_ORDER_MARK, line.slice(BYTE_ORDER_MARK.length)] : ['', line];
  }
}

/** Where this holds, as it mostly does, the file needs no index of its lines. */
function isAllRecords(range: Range): boolean {
  for (const [chunk] of lineChunks(range))
    for (const [, line] of linesOf(chunk))
      if (/[^\r\n]/.test(line) && !(line[0] === '{' && parseRecord(line))) return false;
  return true;
}

async function* maskRecords(range: Range, masker: Masker): AsyncGenerator<Buffer> {
  for (const [chunk] of lineChunks(range)) {
    // The chunk's memory is shared, and may be used again during any wait.
    const lines = [...linesOf(chunk)];
    const masked = await masker.replacer.blanks.settled(() => lines.map(([mark, line]) => mark + masker.whole(line)));
    yield Buffer.from(masked.join(''), 'latin1');
  }
}

/** A session's bytes with the same lines, links and faults, and nothing of the user's. Whoever has `key` can test guesses. */
export async function* anonymized(whole: Range, key: Buffer): AsyncGenerator<Buffer> {
  const masker = new Masker(new Replacer(key));
  const lines = isAllRecords(whole) ? [] : scanLines(whole);
  const broken = await masker.replacer.blanks.settled(() => maskBroken(lines, masker));
  let { start } = whole;
  for (const { range, bytes } of broken) {
    yield* maskRecords({ ...whole, start, end: range.start }, masker);
    yield bytes;
    start = range.end;
  }
  yield* maskRecords({ ...whole, start }, masker);
}
