import { crc32 } from 'node:zlib';
import { inBatches } from '../session/file/serialize.ts';
import { hasMedia } from '../session/record/block.ts';
import type { Line } from '../session/record/line.ts';
import { extensionOf } from '../session/record/media.ts';
import { markdownOf } from '../session/transcript/markdown.ts';
import { type MediaPart, mediaOf, partsOf } from '../session/transcript/parts.ts';
import { type Outline, transcriptOf } from '../session/transcript/transcript.ts';
import type { NamedFile } from './inside.ts';

const addressOf = ({ type, data }: MediaPart) =>
  `media/${crc32(data).toString(16)}-${data.length}.${extensionOf(type)}`;

/** A Markdown transcript of some stretches, and its images and PDFs in `media/` beside it. Write each file before asking for the next. */
export function* transcriptFiles(name: string, title: string, stretches: Iterable<Outline>): Generator<NamedFile> {
  const withMedia: Line[] = [];
  function* entries() {
    for (const outline of stretches) {
      for (const item of outline) if (!('kind' in item) && hasMedia(item)) withMedia.push(item);
      yield* transcriptOf(title, outline).entries;
    }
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
