import { Flaw, type Line } from '../record/line.ts';
import { lineChunks, lineOf, parseLine } from './scan.ts';
import type { Range } from './source.ts';

/** Picks lines by their bytes: `needle` is searched for, and `pattern` has to match close around it. */
export interface Sign {
  needle: string;
  pattern: RegExp;
}

const NEWLINE = 0x0a;
const AROUND_BYTES = 8;

function shows(line: Buffer, at: number, { needle, pattern }: Sign): boolean {
  return pattern.test(line.toString('latin1', Math.max(0, at - AROUND_BYTES), at + needle.length + AROUND_BYTES));
}

/** The lines with the sign, of a range that ends with a line end. No other line is parsed. */
export function* linesWith(sign: Sign, range: Range): Generator<Line> {
  const needle = Buffer.from(sign.needle);
  let number = 1;
  for (const [chunk, offset] of lineChunks(range)) {
    const found: Line[] = [];
    let at = chunk.indexOf(needle);
    for (let start = 0, end = 0; start < chunk.length; start = end, number++) {
      end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
      while (at >= 0 && at < end && !shows(chunk, at, sign)) at = chunk.indexOf(needle, at + 1);
      if (at < 0 || at >= end) continue;
      const place = { source: range.source, start: offset + start, end: offset + end - 1 };
      parseLine(chunk.subarray(start, end - 1), place, Flaw.none, (body, record, flaws) =>
        found.push(lineOf(body, number, record, flaws)),
      );
      at = chunk.indexOf(needle, end);
    }
    yield* found;
  }
}
