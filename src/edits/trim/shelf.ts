import { blockValue } from '../../session/context/kinds.ts';
import { inBatches } from '../../session/file/serialize.ts';
import { asObject, asString, isObject, type JsonObject } from '../../session/json.ts';
import { deriveUuid } from '../../session/record/ids.ts';
import type { Line } from '../../session/record/line.ts';
import { decodeBase64, extensionOf } from '../../session/record/media.ts';
import { plainText, readableText } from '../../session/text/readable.ts';
import type { Piece } from './pieces.ts';

/** Not `tool-results`, where the client deletes old files. */
const FOLDER = 'trimmed';
const NAMES = new RegExp(`${FOLDER}[\\\\/]+([0-9a-f]{10}\\.\\w+)`, 'g');
const STORED_OUTPUT = /^<persisted-output>[\s\S]{0,2000}?tool-results[\\/]([\w.-]+)/;

export interface ShelfFile {
  name: string;
  chunks: Iterable<Buffer>;
  isDerived: true;
}

/** What a piece holds, as a block. */
export function originalOf({ line, block }: Piece): JsonObject {
  if (block) return blockValue(block);
  const { content, attachment } = line.peek();
  const file = asObject(asObject(asObject(attachment)?.content)?.file);
  return { type: 'text', text: plainText(content ?? file ?? attachment) };
}

const mediaFile = (name: string, value: JsonObject): ShelfFile => ({
  name: `${FOLDER}/${name}`,
  chunks: [decodeBase64(asString(asObject(value.source)?.data) ?? '')],
  isDerived: true,
});

/** Where the originals go that stubs stand for: a file each, in the session's own folder. It only names them and makes their bytes. */
export class Shelf {
  readonly #kept = new Map<string, readonly Piece[]>();

  constructor(
    readonly transcriptPath: string,
    private readonly options: {
      /** With no disk to write to, everything is looked up in the transcript. */
      isTranscriptOnly?: boolean | undefined;
      /** The text of a file in the client's `tool-results`, if it is still there. */
      readStored?(name: string): string | undefined;
    } = {},
  ) {}

  /** Beside the transcript, with the same kind of slash. */
  #pathOf(name: string): string {
    return this.transcriptPath.replace(/([\\/])[^\\/]*$/, `$1${FOLDER}$1${name}`);
  }

  /** The path at which these pieces can be read. The same pieces get the same one from every trim. */
  put(pieces: readonly Piece[]): string {
    if (this.options.isTranscriptOnly) return this.transcriptPath;
    const [first, last] = [pieces[0], pieces.at(-1)];
    const ends = [first, last].flatMap((piece) => [piece?.line.uuid, piece?.block?.index]);
    const length = pieces.reduce((sum, { block, line }) => sum + (block ?? line).length, 0);
    const media = first === last ? first?.block?.media : undefined;
    const stem = deriveUuid(...ends, length).slice(-10);
    const name = `${stem}.${media ? extensionOf(media.type) : 'txt'}`;
    this.#kept.set(name, pieces);
    return this.#pathOf(name);
  }

  /** The files that these lines point to, made one at a time. */
  *filesFor(lines: readonly Line[]): Generator<ShelfFile> {
    const names = new Set(lines.flatMap((line) => Array.from(line.text.matchAll(NAMES), ([, name = '']) => name)));
    for (const name of names) {
      const pieces = this.#kept.get(name);
      if (!pieces?.[0]) continue;
      if (!name.endsWith('.txt')) {
        yield mediaFile(name, originalOf(pieces[0]));
        continue;
      }
      const mediaIn = (piece: Piece) =>
        (piece.block?.items ?? []).flatMap(({ media, index }) =>
          media
            ? {
                index,
                name: name.replace(
                  '.txt',
                  `-${piece.place - (pieces[0]?.place ?? 0)}-${index}.${extensionOf(media.type)}`,
                ),
              }
            : [],
        );
      for (const piece of pieces)
        for (const media of mediaIn(piece))
          yield mediaFile(media.name, asObject([originalOf(piece).content].flat()[media.index]) ?? {});
      const texts = this.#texts(pieces, (piece) => mediaIn(piece).map((media) => media.name));
      yield { name: `${FOLDER}/${name}`, chunks: inBatches(texts), isDerived: true };
    }
  }

  /** One output alone is saved just as it was. Several pieces get headings. */
  *#texts(pieces: readonly Piece[], mediaNames: (piece: Piece) => string[]): Generator<string> {
    for (const piece of pieces) {
      const value = originalOf(piece);
      const output = value.type === 'tool_result' && !isObject(value.content) ? plainText(value.content) : undefined;
      yield pieces.length > 1 ? `${readableText(value)}\n\n` : (output ?? readableText(value));
      // By name alone, so that they stay true when the folder moves.
      for (const name of mediaNames(piece)) yield `\n[In this folder: ${name}]\n`;
      const storedName = STORED_OUTPUT.exec(output ?? '')?.[1];
      const stored = storedName && this.options.readStored?.(storedName);
      if (stored) yield* ['\n\n[The whole of that output]\n', stored, '\n\n'];
    }
  }
}
