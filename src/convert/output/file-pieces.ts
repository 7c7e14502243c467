import { asObject, asString, type JsonObject } from '../../session/json.ts';
import { isMedia, textBlock } from '../../session/record/api-blocks.ts';
import { inspectMedia, isPlainText, mediaBlock } from '../../session/record/media.ts';
import { fenced } from '../../session/text/readable.ts';
import type { Message } from '../chat/schema.ts';
import type { Payload } from './payload.ts';
import { type Piece, remark } from './render.ts';
import { LONGEST_TEXT, type Upload } from './uploads.ts';

/** A file's place in its message: the file itself, or a line on what became of it. */
export interface FilePiece extends Piece {
  name: string;
  /** Why the model does not get it. */
  absence?: { what: string; reason: string; isLost: boolean };
  /** An earlier import had it, and this input does not. */
  isInherited?: true;
}

/** Keeps an upload in the session's folder, and gives its path. Undefined where there is no such folder. */
export type KeepUpload = (name: string, payload: Payload) => string | undefined;

const attachment = (name: string, content: string): FilePiece => ({
  block: textBlock(`[Attachment: ${name}]\n${fenced(content)}`.toWellFormed()),
  what: 'attachment',
  name,
});

const titled = (what: string) => what.replace(/^./, (letter) => letter.toUpperCase());

const lost = (what: string, name: string, reason: string): FilePiece => ({
  ...remark(`[${titled(what)} not carried over: ${name}]`),
  name,
  absence: { what, reason, isLost: true },
});

export const KEPT_AS_FILE = "it is kept as a file in the session's folder";

/** The upload as the model can take it; otherwise a line that says where it is, or what was there. */
function uploadPiece({ name, isImage, payload, problem }: Upload, keep: KeepUpload): FilePiece {
  const what = isImage ? 'image' : 'file';
  if (!payload) return lost(what, name, problem);
  const { bytes } = payload;
  const type = bytes && inspectMedia(bytes).type;
  const isText = bytes && !type && isPlainText(bytes);
  if (isText && isImage && !bytes.includes('<svg')) return lost(what, name, 'not an image');
  if (isText && bytes.length <= LONGEST_TEXT) return attachment(name, bytes.toString());
  // An image in another format goes in too: the image check converts it, or else has it kept as a file.
  if (bytes && !isText && (type || isImage)) {
    const block = mediaBlock(type ?? 'image/unknown', bytes);
    return { block, what: block.type === 'image' ? 'image' : 'PDF', name };
  }
  const [path, reason] = [keep(name, payload), 'no image, PDF or text that the API takes'];
  if (!path) return lost(what, name, reason);
  const absence = { what, reason: `${reason}; ${KEPT_AS_FILE}`, isLost: false };
  return { ...remark(`[${titled(what)} kept on disk: ${name}. It is saved as ${path}]`), name, absence };
}

export function filePiecesOf(message: Message, uploads: readonly Upload[], keep: KeepUpload): FilePiece[] {
  const attachments = message.attachments.map(({ file_name, extracted_content }) => {
    const [name, content] = [asString(file_name) || 'pasted text', asString(extracted_content)];
    return content ? attachment(name, content) : lost('attachment', name, 'its text is not in the input');
  });
  return [...attachments, ...uploads.map((upload) => uploadPiece(upload, keep))];
}

/** How imports, from 0.1.0 on, have opened the texts that stand for a file. */
const HOLDS_TEXT = /^\[Attachment: (.*)\]\n```/;
const NAMES_COPY = /^\[(?:(?:Image|File) kept on disk|(?:image|document) removed): .*It is saved as /;
const NAMES_LOSS = /^\[(?:(?:Image|File|Attachment) not carried over|(?:image|document) removed): /;

function inherited(block: JsonObject, name: string): FilePiece {
  const text = asString(block.text) ?? '';
  const piece = { block, name: HOLDS_TEXT.exec(text)?.[1] ?? name, isInherited: true } as const;
  if (NAMES_COPY.test(text)) return { ...piece, absence: { what: 'file', reason: KEPT_AS_FILE, isLost: false } };
  return { ...piece, what: block.type === 'image' ? 'image' : block.type === 'document' ? 'PDF' : 'attachment' };
}

export const contentKey = (block: JsonObject) => asString(block.text ?? asObject(block.source)?.data) ?? '';
const holdsText = (block: JsonObject) => HOLDS_TEXT.test(asString(block.text) ?? '');
const holdsFile = (block: JsonObject) =>
  isMedia(block) || holdsText(block) || NAMES_COPY.test(asString(block.text) ?? '');

/**
 * Fills in the files that this input lacks from `earlier`, the blocks that an earlier import made of the same message.
 * An account export has no files, and must not take away those that the session has.
 */
export function withEarlierFiles(
  pieces: FilePiece[],
  earlier: readonly JsonObject[],
  typed: readonly Piece[],
): FilePiece[] {
  const words = new Set(typed.map(({ block }) => block.text));
  const places = earlier.filter(
    (block) => !words.has(block.text ?? null) && (holdsFile(block) || NAMES_LOSS.test(asString(block.text) ?? '')),
  );
  const present = pieces.filter(({ absence }) => !absence?.isLost).map(({ block }) => block);
  const keys = new Set(present.map(contentKey));
  const isSpare = (block: JsonObject | undefined) =>
    block !== undefined && holdsFile(block) && !keys.has(contentKey(block));
  if (places.length === pieces.length) {
    return pieces.map((piece, at) => {
      const block = places[at];
      return piece.absence?.isLost && block && isSpare(block) ? inherited(block, piece.name) : piece;
    });
  }
  // The two inputs list the files differently. An image may have been scaled, so only their number tells what is gone.
  const spare = places.filter(isSpare);
  const surplus =
    places.filter((block) => holdsFile(block) && !holdsText(block)).length -
    present.filter((block) => !holdsText(block)).length;
  const others = surplus > 0 ? spare.filter((block) => !holdsText(block)).slice(-surplus) : [];
  const texts = spare.filter(holdsText).map((block) => inherited(block, ''));
  const gaps = pieces.filter(({ absence, name }) => !absence?.isLost || !texts.some((text) => text.name === name));
  const filled = gaps.map((piece) => {
    const block = piece.absence?.isLost && piece.absence.what !== 'attachment' ? others.shift() : undefined;
    return block ? inherited(block, piece.name) : piece;
  });
  return [...texts, ...filled, ...others.map((block) => inherited(block, 'unnamed'))];
}
