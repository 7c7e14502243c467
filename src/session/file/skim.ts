import { Flaw, type Line } from '../record/line.ts';
import { eachLine } from './scan.ts';
import { UNREAD_RECORD } from './sketch/sketch.ts';
import { DISGUISE, watch } from './sketch/watch.ts';
import type { Range } from './source.ts';

/** The start of a file, which is compacted history and was not loaded. */
export interface Skipped extends Range {
  lineCount?: number;
  /** What an edit has made of it. */
  edited?: Range & { linesRemoved: number };
}

/** Goes along with a skim, to change the history without loading it. */
export interface Passenger {
  /** Returns the ids that it wants to hear of. Where it declines, all of the history is loaded. */
  board(history: Range, live: readonly Line[]): Iterable<string> | undefined;
  /** Given each sound line, and how often it may name one of those ids. The line's bytes last only for the call. */
  pass(body: Range, mentions: number, bytes: () => Buffer): void;
}

export const DAMAGE = Flaw.byteOrderMark | Flaw.carriageReturn | Flaw.broken;

/** Validates every line of compacted history; undefined where one is damaged, or may name one of the `absent` ids. */
export function skim(
  history: Range,
  absent: readonly string[],
  live: readonly Line[],
  passenger?: Passenger,
): Skipped | undefined {
  const wanted = passenger ? passenger.board(history, live) : [];
  if (!wanted) return undefined;
  const isWatched = watch.start([...absent, ...wanted]);
  let [lineCount, isSound] = [0, true];
  eachLine(history, null, (body, record, flaws, chunk, offset) => {
    lineCount++;
    const bytes = () => chunk.subarray(body.start - offset, body.end - offset);
    const isParsed = record !== UNREAD_RECORD;
    const mentions = isParsed || !isWatched ? Number.POSITIVE_INFINITY : watch.sightings;
    watch.sightings = 0;
    isSound &&=
      !(flaws & DAMAGE) &&
      !(mentions && absent.some((id) => bytes().includes(`${id}"`))) &&
      !(isParsed && DISGUISE.test(bytes().toString('latin1')));
    if (isSound) passenger?.pass(body, mentions, bytes);
  });
  return isSound && !watch.hasSeenDisguise ? { ...history, lineCount } : undefined;
}
