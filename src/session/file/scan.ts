import { isUtf8 } from 'node:buffer';
import { parseRecord } from '../json.ts';
import { INPUT, MIB } from '../limits.ts';
import { Flaw, Line } from '../record/line.ts';
import { Refusal } from '../refusal.ts';
import { assertShallow } from './nesting.ts';
import { CHUNK_BYTES, chunksOf, type Range, readRange } from './source.ts';

const NEWLINE = 0x0a;
/** Depth in a shorter line cannot strain the parser, and is refused where the record is walked or written. */
const DEPTH_CHECK_BYTES = 4 * MIB;
/** Reused between files: most scans are of small files, and fresh memory is slow to touch. */
const buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES);

/** Where the line that holds `position` ends. */
export function lineEnd({ source, start, end }: Range): number {
  let position = start;
  for (const chunk of chunksOf({ source, start, end })) {
    const at = chunk.indexOf(NEWLINE);
    position += at < 0 ? chunk.length : at;
    if (position - start > INPUT.lineBytes)
      throw new Refusal(`a line is longer than ${INPUT.lineBytes / MIB} MiB, which is cdce's limit`);
    if (at >= 0) break;
  }
  return position;
}

/** The range in pieces of whole lines, with their positions. Each is valid until any other is asked for. */
export function* lineChunks({ source, start, end }: Range): Generator<[chunk: Buffer, position: number]> {
  for (let position = start; position < end; ) {
    let chunk: Buffer = buffer.subarray(0, Math.min(buffer.length, end - position));
    source.fill(chunk, position);
    if (position + chunk.length < end) {
      const whole = chunk.lastIndexOf(NEWLINE) + 1;
      chunk = whole
        ? chunk.subarray(0, whole)
        : readRange({ source, start: position, end: lineEnd({ source, start: position, end }) + 1 });
    }
    yield [chunk, position];
    position += chunk.length;
  }
}

/** Splits on LF alone, since U+2028 and its like are ordinary text in a session. Content never makes it throw; only the limits do. */
export function scanLines(range: Range): Line[] {
  const lines: Line[] = [];
  for (const [chunk, start] of lineChunks(range)) scanChunk(chunk, { ...range, start }, lines);
  return lines;
}

function scanChunk(chunk: Buffer, { source, start: offset }: Range, lines: Line[]) {
  const isValidText = isUtf8(chunk);
  for (let next = 0; next < chunk.length; ) {
    let flaws: number = Flaw.none;
    let start = next;
    let end = chunk.indexOf(NEWLINE, start);
    if (end < 0) [end, flaws] = [chunk.length, Flaw.unterminated];
    next = end + 1;
    if (chunk[start] === 0xef && chunk[start + 1] === 0xbb && chunk[start + 2] === 0xbf) {
      start += 3;
      flaws |= Flaw.byteOrderMark;
    }
    for (; end > start && chunk[end - 1] === 0x0d; end--) flaws |= Flaw.carriageReturn;
    if (!isValidText && !isUtf8(chunk.subarray(start, end))) flaws |= Flaw.invalidUtf8;
    if (end - start > DEPTH_CHECK_BYTES) assertShallow(chunk.subarray(start, end));

    const text = chunk.toString('utf8', start, end);
    const value = parseRecord(text);
    const record = value && (value.type !== undefined || text[0] === '{') ? value : undefined;
    const line = new Line({ source, start: offset + start, end: offset + end }, lines.length + 1, record);
    line.flaws = record || !text.trim() ? flaws : flaws | Flaw.broken;
    lines.push(line);
  }
}
