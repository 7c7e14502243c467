import { isUtf8 } from 'node:buffer';
import { assertFitsHeap, COPIES } from '../heap.ts';
import { type JsonObject, parseRecord } from '../json.ts';
import { INPUT, MIB } from '../limits.ts';
import { Flaw, Line } from '../record/line.ts';
import { FACTS } from '../record/plans.ts';
import { Refusal } from '../refusal.ts';
import { assertFewEnough, SURELY_FEW_LINES } from './line-limit.ts';
import { assertShallow } from './nesting.ts';
import type { Plan } from './sketch/plan.ts';
import { cursor, sketchLine } from './sketch/sketch.ts';
import { bytes, SKETCH_BYTES } from './sketch/skip.ts';
import { CHUNK_BYTES, chunksOf, type Range, type Source } from './source.ts';

const NEWLINE = 0x0a;
/** Depth in a shorter line cannot strain the parser, and is refused where the record is walked or written. */
const DEPTH_CHECK_BYTES = 4 * MIB;
/** `JSON.parse` needs no warming up, so it is the faster way for a run that reads less than this. */
const SKETCH_AFTER_BYTES = 6 * MIB;
const STRETCH_BYTES = 64 * 1024;
let bytesScanned = 0;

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
    const read = (stop: number) => {
      const length = Math.min(stop, end) - position;
      const chunk = length > SKETCH_BYTES ? Buffer.allocUnsafe(length) : bytes.subarray(0, length);
      source.fill(chunk, position);
      return chunk;
    };
    let chunk = read(position + CHUNK_BYTES);
    if (position + chunk.length < end) {
      const whole = chunk.lastIndexOf(NEWLINE) + 1;
      chunk = whole ? chunk.subarray(0, whole) : read(lineEnd({ source, start: position, end }) + 1);
    }
    yield [chunk, position];
    position += chunk.length;
  }
}

/** Given each line: its place without the line end, its record as far as the plan needs it, and its flaws, and the chunk that it lies in. */
export type LineVisitor = (
  body: Range,
  record: JsonObject | undefined,
  flaws: number,
  chunk: Buffer,
  offset: number,
) => void;

/** Splits on LF alone, since U+2028 and its like are ordinary text in a session. Content never makes it throw; only the limits do. */
export function eachLine(range: Range, plan: Plan | null, visit: LineVisitor): void {
  const { source } = range;
  const isWorthSketching = !plan || bytesScanned + range.end - range.start > SKETCH_AFTER_BYTES;
  bytesScanned += range.end - range.start;
  for (const [chunk, offset] of lineChunks(range)) {
    const isValidText = isUtf8(chunk);
    const maySketch = isWorthSketching && isValidText && chunk.length <= SKETCH_BYTES;
    if (maySketch) bytes[chunk.length] = 0;
    for (let start = 0, end = 0; start < chunk.length; start = end + 1) {
      const record = maySketch ? sketchLine(start, plan) : undefined;
      end = record ? cursor.at : chunk.indexOf(NEWLINE, start);
      const flaws = end < 0 ? Flaw.unterminated : Flaw.none;
      if (end < 0) end = chunk.length;
      const body = { source, start: offset + start, end: offset + end };
      if (record) visit(body, record, flaws, chunk, offset);
      else {
        const line = chunk.subarray(start, end);
        parseLine(line, body, isValidText || isUtf8(line) ? flaws : flaws | Flaw.invalidUtf8, visit);
      }
    }
  }
}

export function parseLine(line: Buffer, body: Range, flaws: number, visit: LineVisitor) {
  let [start, end] = [0, line.length];
  if (line[0] === 0xef && line[1] === 0xbb && line[2] === 0xbf) {
    start += 3;
    flaws |= Flaw.byteOrderMark;
  }
  for (; end > start && line[end - 1] === 0x0d; end--) flaws |= Flaw.carriageReturn;
  if (end > DEPTH_CHECK_BYTES) assertShallow(line);
  assertFitsHeap('a line', line, COPIES.parsed);

  const text = line.toString('utf8', start, end);
  const value = parseRecord(text);
  const record = value && (value.type !== undefined || text[0] === '{') ? value : undefined;
  const place = { source: body.source, start: body.start + start, end: body.start + end };
  visit(place, record, record || !text.trim() ? flaws : flaws | Flaw.broken, line, body.start);
}

export function lineOf(body: Range, number: number, record: JsonObject | undefined, flaws: number): Line {
  const line = new Line(body, number, record);
  line.flaws = flaws;
  return line;
}

export function scanLines(range: Range): Line[] {
  const lines: Line[] = [];
  let number = 0;
  eachLine(range, FACTS, (body, record, flaws) => {
    number++;
    const last = record || flaws & ~Flaw.carriageReturn ? undefined : lines.at(-1);
    if (last?.isBlank && !(last.flaws & ~Flaw.carriageReturn)) {
      Object.assign(last.body, { end: body.end });
      last.flaws = flaws;
    } else if (lines.push(lineOf(body, number, record, flaws)) === SURELY_FEW_LINES) assertFewEnough(range);
  });
  return lines;
}

/** The lines from the start of a file, a few at a time, for those who stop early. `mayHold` can pass over a stretch unread. */
export function* firstLines(source: Source, end: number, mayHold = (_: Range) => true): Generator<Line> {
  for (let start = 0, stop = 0; start < Math.min(source.size, end); start = stop) {
    const from = Math.min(start + STRETCH_BYTES, source.size);
    stop = Math.min(source.size, lineEnd({ source, start: from, end: source.size }) + 1);
    if (mayHold({ source, start, end: stop })) yield* scanLines({ source, start, end: stop });
  }
}
