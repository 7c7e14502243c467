import { extentOf } from './extent.ts';
import { readLeniently } from './lenient.ts';
import { type Piece, wholePiece } from './piece.ts';
import { restored, spliced, untangled } from './rejoin.ts';
import { startsRecord, tornPieces } from './torn.ts';

/** How many fragments further on the rest of a record is looked for. */
const REACH = 6;
/** Where the next record starts, in the middle of a broken one. */
const RECORD_START = /(?=\{"parentUuid")|(?<=[\n\0])(?=\{"(?!type":"(?:text|tool_|image|thinking)))/;
/** Two characters of JSON, as UTF-16 writes them, with or without the mark. */
const UTF16 = /(?:\xff\xfe)?\{\0"\0|(?:\xfe\xff)?\0\{\0"(?=\0[^\0]\0)/;

/** Text that is not yet understood, or what it turned out to be. */
export interface Slot {
  text: string;
  pieces?: Piece[];
  /** Where its record's text lies, if that is in other slots too. */
  spans?: Span[];
}

interface Span {
  slot: Slot;
  from: number;
  to: number;
}

const spanOf = (slot: Slot, from = 0, to = slot.text.length): Span => ({ slot, from, to });

/** PowerShell appends in UTF-16. That part ends where NUL bytes stop coming between the letters of a record's start. */
export function utf16In(text: string) {
  const start = UTF16.exec(text);
  if (!start) return undefined;
  const after = text.indexOf('{"', start.index);
  const isRecordAfter = after >= 0 && /^\{"[a-zA-Z]{4}/.test(text.slice(after, after + 6));
  const end = isRecordAfter ? after : text.length;
  const isBigEndian =
    (start[0].endsWith('"') && !text.startsWith('{\0"\0', start.index + 1)) || start[0].startsWith('\xfe');
  const from = start[0][0] === '\0' && !isBigEndian ? start.index + 1 : start.index;
  const to = end - ((end - from) % 2);
  const bytes = Buffer.from(text.slice(from, to), 'latin1');
  const words = (isBigEndian ? bytes.swap16() : bytes).toString('utf16le');
  return { start: start.index, end, from, to, words, isBigEndian };
}

function asUtf8(text: string): string {
  const wide = utf16In(text);
  if (!wide) return text;
  const words = Buffer.from(wide.words.replaceAll('\ufeff', '')).toString('latin1');
  return `${text.slice(0, wide.start)}\n${words}\n${asUtf8(text.slice(wide.end))}`;
}

/** The records that stand whole in a text, and the fragments around them. */
function slotsOf(text: string): Slot[] {
  const slots: Slot[] = [];
  let from = 0;
  const leave = (end: number) => {
    for (const fragment of text.slice(from, end).split(RECORD_START))
      if (/[^\s\0]/.test(fragment)) slots.push({ text: fragment });
  };
  const doomed = new Set<number>();
  const opening = /\{\s*"/g;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const { index } = match;
    if (doomed.delete(index)) continue;
    const { end, open } = extentOf(text, index);
    for (const at of open) doomed.add(at);
    if (open.length) continue;
    const raw = text.slice(index, end);
    // Written into an empty list, another record and its line end still make valid JSON.
    if (raw.includes('}\n') && raw.includes('[{"parentUuid"')) continue;
    opening.lastIndex = end;
    const isValue = text.endsWith('":', index) && /[,}]/.test(text.charAt(end)) && !raw.startsWith('{"parentUuid"');
    const piece = isValue ? undefined : wholePiece(raw.includes('\n') ? readLeniently(raw).json : raw, raw);
    if (!piece) continue;
    leave(index);
    slots.push({ text: raw, pieces: [piece] });
    from = end;
  }
  leave(text.length);
  return slots;
}

/** Looks for the rest of a record among the fragments that follow it. */
function rejoin(start: Slot, later: readonly Slot[]): void {
  let { text } = start;
  const used: Slot[] = [];
  for (const [at, slot] of later.entries()) {
    const next = later[at + 1];
    const isRest = !slot.text.startsWith('{"parentUuid"');
    const piece = isRest
      ? (spliced(start.text, slot.text) ?? (used.length ? spliced(text, slot.text) : undefined))
      : undefined;
    if (piece) {
      const isAlone = !used.length || spliced(start.text, slot.text);
      const rests = isAlone ? [slot] : [...used, slot];
      for (const each of rests) each.pieces = [];
      start.pieces = [piece];
      start.spans = [start, ...rests].map((each) => spanOf(each));
      return;
    }
    if (isRest) {
      text += slot.text;
      used.push(slot);
    }
    const lineEnd = slot.text.indexOf('\n');
    const [mixed, rest] = lineEnd < 0 ? [slot.text, ''] : [slot.text.slice(0, lineEnd), slot.text.slice(lineEnd + 1)];
    const second = rest.trim() ? rest : next && !next.text.startsWith('{"parentUuid"') ? next.text : undefined;
    const pair = !at && startsRecord(mixed) && second ? untangled(start.text, mixed, second) : undefined;
    if (pair) {
      [start.pieces, slot.pieces] = [[pair[0]], [pair[1]]];
      start.spans = [spanOf(start), spanOf(slot, pair[2], mixed.length)];
      slot.spans = [spanOf(slot, 0, pair[2]), spanOf(slot, mixed.length)];
      if (next && second === next.text) {
        next.pieces = [];
        slot.spans.push(spanOf(next));
      }
      return;
    }
  }
}

/** A torn record is cut at its line's end, unless its words plainly run on. */
function linesOf(text: string): string[] {
  const lines: string[] = [];
  for (const line of text.split(/\r?\n|\0+/).filter((each) => each.trim())) {
    const last = lines.at(-1);
    const isIndented = /^\s+["{}[\]]/.test(line);
    if (last !== undefined && startsRecord(last) && isIndented) lines[lines.length - 1] = `${last}\n${line}`;
    else lines.push(line);
  }
  return lines;
}

/** Each text in slots, with the records found that stand whole in it or can be made whole again. */
export function rejoinedSlots(texts: readonly string[]): Slot[][] {
  const byStretch = texts.map(slotsOf);
  const fragments = byStretch.flat().filter((slot) => !slot.pieces);
  // A start that was written again in full has no rest further on.
  const writtenAgain = new Set(
    byStretch.flatMap((slots) =>
      slots.filter(
        ({ text }, at) => at === slots.length - 2 && slots[at + 1]?.pieces && slots[at + 1]?.text.startsWith(text),
      ),
    ),
  );
  for (const [at, slot] of fragments.entries()) {
    if (slot.pieces || !startsRecord(slot.text) || writtenAgain.has(slot)) continue;
    rejoin(
      slot,
      fragments.slice(at + 1, at + 1 + REACH).filter(({ pieces }) => !pieces),
    );
    const piece = slot.pieces ? undefined : restored(slot.text);
    if (piece) slot.pieces = [piece];
  }
  return byStretch;
}

/**
 * What broken stretches of a file hold, for each of them in order: records that were glued, split, pretty-printed,
 * written into one another, edited by hand or torn.
 */
export function salvage(stretches: readonly Buffer[]): Piece[][] {
  const byStretch = rejoinedSlots(stretches.map((bytes) => asUtf8(bytes.toString('latin1'))));
  const readAlone = (line: string) => {
    const piece = restored(startsRecord(line) ? line : line.replace(/^[^"]?(?="(parentUuid|type)":)/, '{'));
    return piece ? [piece] : tornPieces(line);
  };
  return byStretch.map((slots) => slots.flatMap(({ text, pieces }) => pieces ?? linesOf(text).flatMap(readAlone)));
}
