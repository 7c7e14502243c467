import { lineChunks } from '../file/scan.ts';
import type { Range } from '../file/source.ts';
import { type JsonObject, parseRecord } from '../json.ts';
import { Line } from '../record/line.ts';
import { TRIM_KEY, trimMarkOf } from '../record/trim-mark.ts';
import { mediaOf, partsOf } from './parts.ts';
import { type Message, type Role, roleOf } from './transcript.ts';

const NEWLINE = 0x0a;
const DISPLAY_KEY = ',"toolUseResult":';
/** A search is fastest for what starts with a rare byte. */
const RARE_AT = DISPLAY_KEY.indexOf('U');
const DISPLAY_END = Buffer.from(DISPLAY_KEY.slice(RARE_AT));
/** A trim's mark is the last key of its line. */
const MARK_BYTES = 120;

/** The record without the client's own copy of a tool's output, which is a third of a file and need not be decoded. */
function recordOf(bytes: Buffer) {
  const cut = bytes.indexOf(DISPLAY_END) - RARE_AT;
  // Where the key is another, is nested or comes early, the start is no whole record.
  const isCut = cut > 0 && !bytes.includes(TRIM_KEY, -MARK_BYTES);
  const start = isCut ? parseRecord(`${bytes.toString('utf8', 0, cut)}}`) : undefined;
  return start?.message ? start : parseRecord(bytes.toString());
}

function* recordsIn(range: Range): Generator<[JsonObject, Range]> {
  for (const [shared, position] of lineChunks(range)) {
    // Another scan may run while this one waits.
    const chunk = Buffer.from(shared);
    for (let from = 0, to = 0; from < chunk.length; from = to + 1) {
      to = chunk.indexOf(NEWLINE, from);
      if (to < 0) to = chunk.length;
      const record = recordOf(chunk.subarray(from, to));
      if (record) yield [record, { source: range.source, start: position + from, end: position + to }];
    }
  }
}

/**
 * The messages in a part of the file that was not loaded, in the order written, without what a trim wrote. Each line is
 * parsed once and then let go, so a result follows its call as a message of its own, and no line has its number.
 */
export function* historyIn(range: Range, onMedia: (line: Line) => void): Generator<Message> {
  let speaker: Role | undefined;
  for (const [record, body] of recordsIn(range)) {
    if (record.isSidechain === true || trimMarkOf(record)) continue;
    const parts = partsOf(record);
    if (!parts.length) continue;
    if (parts.some((part) => mediaOf(part).length)) onMedia(new Line(body, 0));
    const role = roleOf({ type: String(record.type), isSummary: record.isCompactSummary === true }, parts, speaker);
    yield { kind: 'message', role, line: 0, time: Number.NaN, opens: role !== speaker, parts };
    speaker = role;
  }
}
