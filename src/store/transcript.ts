import { crc32 } from 'node:zlib';
import { inBatches } from '../session/file/serialize.ts';
import type { Range } from '../session/file/source.ts';
import type { Line } from '../session/record/line.ts';
import { extensionOf } from '../session/record/media.ts';
import { historyIn } from '../session/transcript/history.ts';
import { markdownOf } from '../session/transcript/markdown.ts';
import { type MediaPart, mediaOf, partsOf } from '../session/transcript/parts.ts';
import { type Outline, transcriptOf } from '../session/transcript/transcript.ts';
import type { NamedFile } from './inside.ts';

const addressOf = ({ type, data }: MediaPart) =>
  `media/${crc32(data).toString(16)}-${data.length}.${extensionOf(type)}`;

const hasMedia = (line: Line) => line.blocks.some((block) => block.media || block.items.some((item) => item.media));

const linesOf = (outline: Outline) => outline.flatMap((item) => ('kind' in item ? [] : item));

/**
 * A Markdown transcript, and its images and PDFs in `media/` beside it. It starts with the `unloaded` part of the file,
 * if there is one. Write each file before asking for the next: it holds one message's at a time.
 */
export function* transcriptFiles(
  name: string,
  title: string,
  outline: Outline,
  unloaded?: Range,
): Generator<NamedFile> {
  const withMedia = linesOf(outline).filter(hasMedia);
  function* entries() {
    if (unloaded) yield* historyIn(unloaded, (line) => withMedia.push(line));
    yield* transcriptOf(title, outline).entries;
  }
  const markdown = markdownOf({ title, details: [], entries: entries() }, { tools: true, addressOf });
  yield { name, chunks: inBatches(markdown), isDerived: true };
  const seen = new Set<string>();
  for (const line of withMedia) {
    for (const media of partsOf(line.peek()).flatMap(mediaOf)) {
      const address = addressOf(media);
      if (!seen.has(address)) yield { name: address, chunks: [Buffer.from(media.data, 'base64')], isDerived: true };
      seen.add(address);
    }
  }
}
