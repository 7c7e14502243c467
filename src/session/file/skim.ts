import { asString } from '../json.ts';
import { Flaw, type Line } from '../record/line.ts';
import { FACTS, OWN_ID } from '../record/plans.ts';
import { assertRoomFor } from './line-limit.ts';
import { eachLine, lineChunks, lineOf } from './scan.ts';
import { UNREAD_RECORD } from './sketch/sketch.ts';
import { DISGUISE, watch } from './sketch/watch.ts';
import { type Range, readRange } from './source.ts';

/** The start of a file, which is compacted history and was not loaded. */
export interface Skipped extends Range {
  lineCount?: number;
  /** The few of its lines that were loaded after all. They lead the session's lines, with numbers up to 0. */
  excerpts?: readonly Line[];
}

/** Picks lines by their bytes: `needle` is searched for, and `pattern` has to match close around it. */
export interface Sign {
  needle: string;
  pattern: RegExp;
}

const NEWLINE = 0x0a;
const AROUND_BYTES = 8;
export const DAMAGE = Flaw.byteOrderMark | Flaw.carriageReturn | Flaw.broken;

/** By where they start. */
function linesWith({ needle, pattern }: Sign, range: Range): Map<number, Range> {
  const found = new Map<number, Range>();
  for (const [chunk, offset] of lineChunks(range)) {
    for (let at = chunk.indexOf(needle); at >= 0; at = chunk.indexOf(needle, at + 1)) {
      const around = chunk.toString('latin1', Math.max(0, at - AROUND_BYTES), at + needle.length + AROUND_BYTES);
      if (!pattern.test(around)) continue;
      const start = offset + chunk.lastIndexOf(NEWLINE, at) + 1;
      at = chunk.indexOf(NEWLINE, at);
      found.set(start, { source: range.source, start, end: offset + at + 1 });
    }
  }
  return found;
}

/**
 * Validates every line of compacted history; undefined where one is damaged, or may name one of the `absent` ids. The lines
 * with the sign are loaded, and so is every line that may name one of those, so that an edit can remove them.
 */
export function skim(history: Range, absent: readonly string[] = [], sign?: Sign): Skipped | undefined {
  const hits = sign ? linesWith(sign, history) : new Map<number, Range>();
  const ids = [...absent];
  for (const hit of hits.values()) eachLine(hit, OWN_ID, (_, record) => ids.push(asString(record?.uuid) ?? ''));
  const isWatched = watch.start(ids.filter(Boolean));

  const wanted: [Range, number][] = [];
  let [lineCount, flawsSeen, isNamed] = [0, 0, false];
  eachLine(history, null, (body, record, flaws) => {
    lineCount++;
    flawsSeen |= flaws;
    const mayName = watch.hasSeen || record !== UNREAD_RECORD || !isWatched;
    if (mayName && !isNamed) {
      const line = readRange(body).toString();
      isNamed = absent.some((id) => line.includes(`${id}"`)) || (record !== UNREAD_RECORD && DISGUISE.test(line));
    }
    if (hits.size && (mayName || hits.has(body.start))) wanted.push([{ ...body, end: body.end + 1 }, lineCount]);
    watch.hasSeen = false;
  });
  if (isNamed || watch.hasSeenDisguise || flawsSeen & DAMAGE) return undefined;

  assertRoomFor(wanted.length);
  const excerpts: Line[] = [];
  for (const [range, number] of wanted)
    eachLine(range, FACTS, (body, record, flaws) => excerpts.push(lineOf(body, number - lineCount, record, flaws)));
  return { ...history, lineCount, excerpts };
}
