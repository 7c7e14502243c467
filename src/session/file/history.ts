import { parseRecord } from '../json.ts';
import { MIB } from '../limits.ts';
import { hasMedia } from '../record/block.ts';
import { Line } from '../record/line.ts';
import { trimMarkOf } from '../record/trim-mark.ts';
import { lineEnd } from './scan.ts';
import { CHUNK_BYTES, type Range, readRange } from './source.ts';

const NEWLINE = 0x0a;
/** A stretch ends at a prompt, so that calls stay with their results, unless a turn is longer than this. */
const LONGEST_STRETCH = 2 * MIB;

function* linesIn({ source, start, end }: Range): Generator<Line> {
  for (let position = start; position < end; ) {
    const stop = Math.min(end, lineEnd({ source, start: Math.min(position + CHUNK_BYTES, end - 1), end }) + 1);
    const chunk = readRange({ source, start: position, end: stop });
    for (let from = 0, to = 0; from < chunk.length; from = to + 1) {
      to = chunk.indexOf(NEWLINE, from);
      if (to < 0) to = chunk.length;
      const record = parseRecord(chunk.toString('utf8', from, to));
      if (!record?.uuid || record.isSidechain === true || record.type === 'progress' || trimMarkOf(record)) continue;
      const line = Line.of(record, 0);
      // Whoever comes back for the media later should not hold them all meanwhile.
      yield hasMedia(line) ? new Line({ source, start: position + from, end: position + to }, 0, record) : line;
    }
    position = stop;
  }
}

/**
 * The conversation in a part of the file that was not loaded, in the order written and a few turns at a time. Each
 * line is parsed once, and none is kept. What an earlier trim wrote is left out.
 */
export function* historyIn(range: Range): Generator<Line[]> {
  let [stretch, length]: [Line[], number] = [[], 0];
  for (const line of linesIn(range)) {
    if (stretch.length && (line.isTyped || length > LONGEST_STRETCH)) {
      yield stretch;
      [stretch, length] = [[], 0];
    }
    stretch.push(line);
    length += line.length;
  }
  yield stretch;
}
