import { lineEnd } from '../file/scan.ts';
import { CHUNK_BYTES, type Range, readRange } from '../file/source.ts';
import { parseRecord } from '../json.ts';
import { Line } from '../record/line.ts';
import { TRIM_KEY, trimMarkOf } from '../record/trim-mark.ts';
import { mediaOf, partsOf } from './parts.ts';
import { type Message, type Role, roleOf } from './transcript.ts';

const NEWLINE = 0x0a;
const DISPLAY_KEY = Buffer.from(',"toolUseResult":');
const MARK_KEY = Buffer.from(`"${TRIM_KEY}"`);

/** The record without the client's own copy of a tool's output, which is a third of a file and need not be decoded. */
function recordOf(bytes: Buffer) {
  const cut = bytes.indexOf(DISPLAY_KEY);
  // Where the key is nested, or comes early, the start is no whole record.
  const start =
    cut > 0 && !bytes.includes(MARK_KEY, cut) ? parseRecord(`${bytes.toString('utf8', 0, cut)}}`) : undefined;
  return start?.message && start.uuid ? start : parseRecord(bytes.toString());
}

function* linesIn({ source, start, end }: Range): Generator<{ bytes: Buffer; start: number }> {
  for (let position = start; position < end; ) {
    const stop = Math.min(end, lineEnd({ source, start: Math.min(position + CHUNK_BYTES, end - 1), end }) + 1);
    const chunk = readRange({ source, start: position, end: stop });
    for (let from = 0, to = 0; from < chunk.length; from = to + 1) {
      to = chunk.indexOf(NEWLINE, from);
      if (to < 0) to = chunk.length;
      yield { bytes: chunk.subarray(from, to), start: position + from };
    }
    position = stop;
  }
}

/**
 * The messages in a part of the file that was not loaded, in the order written, without what a trim wrote. Each line is
 * parsed once and then let go, so a result follows its call as a message of its own, and no line has its number.
 */
export function* historyIn(range: Range, onMedia: (line: Line) => void): Generator<Message> {
  let speaker: Role | undefined;
  for (const { bytes, start } of linesIn(range)) {
    const record = recordOf(bytes);
    if (!record || record.isSidechain === true || trimMarkOf(record)) continue;
    const parts = partsOf(record);
    if (!parts.length) continue;
    if (parts.some((part) => mediaOf(part).length))
      onMedia(new Line({ source: range.source, start, end: start + bytes.length }, 0));
    const role = roleOf({ type: String(record.type), isSummary: record.isCompactSummary === true }, parts, speaker);
    yield { kind: 'message', role, line: 0, time: Number.NaN, opens: role !== speaker, parts };
    speaker = role;
  }
}
