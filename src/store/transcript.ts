import { crc32 } from 'node:zlib';
import { inBatches } from '../session/file/serialize.ts';
import type { Line } from '../session/record/line.ts';
import { extensionOf } from '../session/record/media.ts';
import { markdownOf } from '../session/transcript/markdown.ts';
import { type MediaPart, mediaOf, partsOf } from '../session/transcript/parts.ts';
import { transcriptOf } from '../session/transcript/transcript.ts';
import type { NamedFile } from './inside.ts';

const addressOf = ({ type, data }: MediaPart) =>
  `media/${crc32(data).toString(16)}-${data.length}.${extensionOf(type)}`;

const hasMedia = (line: Line) => line.blocks.some((block) => block.media || block.items.some((item) => item.media));

/** A Markdown transcript, and its images and PDFs in `media/` beside it. It holds one message's at a time. */
export function* transcriptFiles(name: string, title: string, lines: readonly Line[]): Generator<NamedFile> {
  const seen = new Set<string>();
  for (const line of lines.filter(hasMedia)) {
    for (const media of partsOf(line.peek()).flatMap(mediaOf)) {
      const address = addressOf(media);
      if (!seen.has(address)) yield { name: address, chunks: [Buffer.from(media.data, 'base64')], isDerived: true };
      seen.add(address);
    }
  }
  yield {
    name,
    chunks: inBatches(markdownOf(transcriptOf(title, lines), { tools: true, addressOf })),
    isDerived: true,
  };
}
