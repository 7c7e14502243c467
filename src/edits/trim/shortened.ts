import { addTo } from '../../session/groups.ts';
import { asString, isObject, type JsonObject } from '../../session/json.ts';
import { isThinking } from '../../session/record/api-blocks.ts';
import { setAttachedBlock } from '../../session/record/attached-file.ts';
import { Line } from '../../session/record/line.ts';
import { contentOf, setContent } from '../../session/record/record.ts';
import { TRIM_KEY, trimMarkOf } from '../../session/record/trim-mark.ts';
import type { Piece } from './pieces.ts';

export const isShortened = (line: Line) => Boolean(line.copyOf && trimMarkOf(line.peek())?.shortened);

/** The record, with its fields and those of its message free to set. What lies deeper is shared, and saves a parse. */
export function outerCopyOf(line: Line): JsonObject {
  const record = { ...line.peek() };
  for (const key of ['message', 'attachment']) if (isObject(record[key])) record[key] = { ...record[key] };
  return record;
}

/** The line with other content, marked as shortened. What the client stored to draw the old content goes. */
export function rewritten(line: Line, change: (record: JsonObject) => void): Line {
  const { toolUseResult: _, ...record }: JsonObject = outerCopyOf(line);
  change(record);
  record[TRIM_KEY] = { of: line.uuid, shortened: true };
  return Line.of(record, line.number);
}

function shorten(line: Line, pieces: readonly Piece[]): Line {
  return rewritten(line, (record) => {
    const standIn = pieces[0]?.standIn ?? {};
    if (line.type === 'system') record.content = asString(standIn.text);
    else if (!line.blocks.length) setAttachedBlock(record, standIn);
    else {
      const content = contentOf(record);
      setContent(
        record,
        pieces.flatMap((piece, at) => (piece.standIn === undefined ? [content[at]] : (piece.standIn ?? []))),
      );
    }
    // A fold stands where the last result stood. It is cdce's remark, and neither a prompt nor a result.
    const isFold = (piece: Piece) => piece.standIn === null || (piece.call && piece.standIn?.type === 'text');
    if (!line.hasResult || !pieces.every(isFold)) return;
    record.isMeta = true;
    delete record.sourceToolAssistantUUID;
  });
}

const isQueued = (line: Line) => line.subtype === 'queued_command' && line.blocks.length > 0;

/** The client moves a queued prompt up to the last reply or result. Where those were folded, it has to be a message. */
function withQueuedInPlace(lines: readonly Line[]): Line[] {
  let isAnchored = false;
  return lines.map((line) => {
    if (line.isMessage) isAnchored = line.isReply || line.hasResult;
    if (isAnchored || !isQueued(line)) return line;
    return rewritten(line, (record) => {
      Object.assign(record, { type: 'user', message: { role: 'user', content: contentOf(record) } });
      delete record.attachment;
    });
  });
}

/** The lines that the pieces make as they stand now. Those that are whole are the same objects. */
export function linesOf(pieces: readonly Piece[]): Line[] {
  const byLine = new Map<Line, Piece[]>();
  for (const piece of pieces) addTo(byLine, piece.line, piece);
  const lines = [...byLine].flatMap(([line, own]) => {
    if (own.every(({ standIn }) => standIn === null)) return [];
    return own.every(({ standIn }) => standIn === undefined) ? line : shorten(line, own);
  });
  // A reply whose calls were folded may have only its thinking left.
  const speaking = new Set(lines.flatMap((line) => (line.isReply && line.isCounted ? [line.messageId] : [])));
  return withQueuedInPlace(lines.filter((line) => !line.blocks.some(isThinking) || speaking.has(line.messageId)));
}
