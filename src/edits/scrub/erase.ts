import { revise } from '../../engine/revise.ts';
import { Patched } from '../../session/file/patched.ts';
import { lineEnd, scanLines } from '../../session/file/scan.ts';
import { serialize } from '../../session/file/serialize.ts';
import { chunksOf, countNewlines, type Source, searchBack } from '../../session/file/source.ts';
import { isThinking } from '../../session/record/api-blocks.ts';
import { Flaw } from '../../session/record/line.ts';
import { Refusal } from '../../session/refusal.ts';
import { Session } from '../../session/resume/session.ts';
import { staleLines, staleThinkingEdit, unsigning } from './signed.ts';

/** A file without its secrets. */
export interface Erased {
  chunks(): Iterable<Buffer>;
  /** How many of these bytes stand for the first `size` of the old file. An undo needs to know. */
  sizeOf(size: number): number;
  removedThinking: number;
}

const whole = (source: Source) => ({ source, start: 0, end: source.size });

function inLayers(top: Patched, ...below: Patched[]): Erased {
  const sizeOf = (size: number) => [...below, top].reduce((each, layer) => layer.sizeOf(each), size);
  return { chunks: () => chunksOf(whole(top)), sizeOf, removedThinking: 0 };
}

export const erased = (patched: Patched): Erased => inLayers(patched);

/** The session with its patches. Each line that has one knows its earlier form, as after any edit. */
function sessionOf(source: Source, patched: Patched, top: Source = patched): Session {
  const [lines, old] = [scanLines(whole(top)), scanLines(whole(source))];
  if (lines.length === old.length)
    for (const [at, line] of lines.entries()) {
      const was = old[at];
      if (was && 'source' in was.body && patched.touches(was.body)) line.original = was;
    }
  return new Session(lines);
}

const thinkingIn = ({ lines }: Session) => lines.reduce((sum, line) => sum + line.blocks.filter(isThinking).length, 0);

/** Where a session's first `lines` lines end. */
function endOfLines(session: Session, lines: number): number {
  let [position, left] = [0, lines];
  for (const chunk of left ? serialize(session) : []) {
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) if (!--left) return position + at + 1;
    position += chunk.length;
  }
  return position;
}

/**
 * A session without its secrets, or the thinking that was signed over them. Nothing else changes, so any damage stays
 * as it is, for `fix`.
 */
export async function erasedSession(source: Source, patched: Patched): Promise<Erased> {
  if (searchBack(source, 'thinking"', source.size) < 0) return inLayers(patched);
  let session = sessionOf(source, patched);
  const stale = staleLines(session);
  const unsigned = new Patched(patched, unsigning(stale.filter((line) => line.flaws & Flaw.broken)));
  if (unsigned.size < patched.size) session = sessionOf(source, patched, unsigned);
  const plain = inLayers(unsigned, patched);
  const revised = await revise(session, [], [staleThinkingEdit]).then(
    (revision) => revision.session,
    (error) => (error instanceof Refusal ? undefined : Promise.reject(error)),
  );
  // The secret has to go even so.
  if (!revised) return inLayers(new Patched(patched, unsigning(stale)), patched);
  if (revised === session) return plain;
  return {
    chunks: () => serialize(revised),
    sizeOf(size) {
      const end = plain.sizeOf(size);
      if (end === unsigned.size) return endOfLines(revised, Number.POSITIVE_INFINITY);
      const ended = countNewlines({ source: unsigned, start: 0, end });
      const begun = end - searchBack(unsigned, '\n', end) - 1;
      const isLineWhole = begun > 0 && lineEnd({ ...whole(unsigned), start: end }) === end;
      const later = revised.lines.findIndex((line) => line.number > ended + Number(isLineWhole));
      return endOfLines(revised, later < 0 ? revised.lines.length : later) + (isLineWhole ? 0 : begun);
    },
    removedThinking: thinkingIn(session) - thinkingIn(revised),
  };
}
